#include "core/pipeline/measuring.h"

#include "core/base/placed_photos.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/bars.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/measurement.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"

namespace maquette {
namespace {

/// Consumer depth cameras are calibrated to about this share of a distance. It stands for any scale whose
/// source states no accuracy, such as that of a printed tag.
constexpr double kSensorScaleDeviation = 0.01;

/// From what the ends of the bars allow, or from how they disagree if that is more.
double deviationOfBars(const std::vector<ScaleBar>& bars, const measure::Gauge& gauge) {
    double squares = 0, expected = 0, shown = 0;
    for (const ScaleBar& bar : bars) {
        squares += square(bar.lengthM);
        for (const Vec3d end : {bar.a, bar.b})
            expected +=
                (square(gauge.deviationAt(end)) + square(gauge.clickDeviationAt(end, bar.clickingM))) /
                double(bars.size());
        if (bars.size() > 1) shown += square(bar.residualM()) / double(bars.size() - 1);
    }
    return std::sqrt(maxOf(expected, shown) / squares);
}

void takeFromSurvey(measure::Gauge& gauge, const Workspace& workspace, const Georeference& reference) {
    gauge.map = std::make_shared<const MapFrame>(mapFrameOf(workspace));
    gauge.system = gauge.map->system().name;
    gauge.origin = reference.origin;
    std::vector<Vec3d> places;
    double squares = 0;
    const ControlTable table = controlTableOf(workspace);
    for (const ControlTable::Row& row : table.rows)
        if (row.errorM && row.inWorld && !row.isCheck && !row.isLeftOut) {
            places.push_back(*row.inWorld);
            squares += squaredNorm(*row.errorM);
        }
    // The errors of one receiver drift together, so its many positions count as one.
    double count = 1;
    if (places.size() >= 3) {
        constexpr double kFitted = 7;  // A turn, a shift and a scale.
        count = double(places.size());
        const double accuracyM = optionsFrom<GeoOptions>(workspace.project().settings).controlAccuracyM;
        gauge.placeDeviation = std::max({accuracyM, std::sqrt(squares / (3 * count - kFitted)),
                                         table.errorM(true).value_or(0) / std::sqrt(3.0)});
    } else {
        std::ranges::copy(placedCentresIn(gauge.cameras), std::back_inserter(places));
        gauge.placeDeviation = std::hypot(reference.gpsAcrossM, reference.gpsHeightM);
    }
    const double spread = radiusHolding(places, medianPoint(places), 0.5);
    if (spread > 0) gauge.scaleDeviation = gauge.placeDeviation / (spread * std::sqrt(count));
}

}  // namespace

measure::Gauge gaugeOf(const Workspace& workspace) {
    std::optional<SparseModel> poses = posesOf(workspace);
    if (!poses)
        throw Error({.code = "stale",
                     .subject = "The model",
                     .cause = "it is not up to date, so it cannot be measured",
                     .remedy = "Run the project first."});
    measure::Gauge gauge{.cameras = {poses->lenses, poses->photos},
                         .isInMetres = isInMetres(workspace),
                         .origin = exportOrigin(workspace.project(), scanOriginOf(workspace.results()))};
    gauge.isDoubtful = !workspace.isSound();
    if (anyHas(workspace.captures(), &CaptureKind::hasPhotos)) gauge.judge(*poses);
    for (const Photo& photo : workspace.photos())
        gauge.cameras.photos[photo.index].placed &= workspace.captures()[photo.capture].kind->hasCameras;
    if (const StageStatus* const status = furthestMeshStage(workspace))
        gauge.surface = meshOf(workspace, *status).geometry;
    else if (const auto cloud = workspace.results().read(kCloud))
        gauge.surface = download(*cloud);
    const Similarity frame = modelFromWorld(workspace);
    transform(gauge.surface, frame);
    transform(gauge.cameras, frame);

    if (const auto reference = georeferenceOf(workspace))
        takeFromSurvey(gauge, workspace, *reference);
    else if (const std::vector<ScaleBar> bars = scaleBarsOf(workspace); !bars.empty())
        gauge.scaleDeviation = deviationOfBars(bars, gauge);
    else if (gauge.isInMetres)
        gauge.scaleDeviation = kSensorScaleDeviation;
    return gauge;
}

std::vector<Vec3d> inModelFrame(const Workspace& workspace, const char* editKind, const Anchoring& anchoring,
                                std::vector<Vec3d> points) {
    if (!anchoring.solve) return points;
    const Solve solve = solveOf(workspace.results());
    // The same solve needs no fit, and so gives the very same numbers.
    const Similarity editFromWorld = shared(sampled(solve))->digest == anchoring.solve->digest
                                         ? anchoring.frameFromSolve
                                         : FrameFinder(solve).editFromWorld(editKind, anchoring);
    const Similarity frame = modelFromSolve(workspace.project(), solve) * inverse(editFromWorld);
    for (Vec3d& point : points) point = frame * point;
    return points;
}

std::vector<KeptReading> keptReadings(const Workspace& workspace, const measure::Gauge& gauge) {
    std::vector<KeptReading> readings;
    for (const Measurement& saved : measurementsOf(workspace.project())) {
        KeptReading& kept = readings.emplace_back(KeptReading{saved.name});
        try {
            kept.kind = measure::kindNamed(saved.of);
            kept.points = inModelFrame(workspace, Measurement::kKind, saved.anchoring, saved.points);
            if (saved.clicking > 0)
                kept.clicking = norm(inModelFrame(workspace, Measurement::kKind, saved.anchoring,
                                                  {saved.points.at(0) + Vec3d{saved.clicking, 0, 0}})[0] -
                                     kept.points[0]);
            kept.reading = measure::read(gauge, kept.kind, kept.points, kept.clicking);
        } catch (const Error& error) {
            kept.problem = error.what();
        }
    }
    return readings;
}

std::string readingsText(const std::vector<KeptReading>& readings, bool isInMetres) {
    std::vector<std::string> lines;
    for (const KeptReading& kept : readings)
        lines.emplace_back(trimmed(
            joined({kept.name, kept.text(), kept.reading.detailText(isInMetres), kept.reading.note}, "\t")));
    return joined(lines, "\n");
}

void writeSection(const Project& project, const std::filesystem::path& path, const measure::Section& section,
                  const measure::Gauge& gauge) {
    const std::string extension = extensionOf(path);
    if (extension != ".csv" && extension != ".dxf")
        refuseWords(path.string(), "a section is not written in this format",
                    "End the name in .csv or .dxf.");
    checkFileTargets(project, {path});
    writeFile(path, extension == ".csv" ? sectionCsv(section, gauge.origin)
                                        : sectionDxf(section, gauge.origin, gauge.isInMetres));
}

}  // namespace maquette
