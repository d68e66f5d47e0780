#include "core/pipeline/georeference.h"

#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/geo/geo_solver.h"
#include "core/geo/utm.h"
#include "core/io/control_list.h"
#include "core/io/file.h"
#include "core/pipeline/camera_extras.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/stage.h"

namespace maquette {

static void transfer(Archive& archive, ControlError& error) {
    archive(error.name, error.used, error.markCount, error.errorM);
}

static void transfer(Archive& archive, Georeference& reference) {
    archive(reference.crs.name, reference.crs.wkt, reference.origin, reference.gpsCount, reference.gpsAcrossM,
            reference.gpsHeightM, reference.control);
}

namespace {

constexpr std::size_t kLargestControlFile = 16 << 20;

/// A position is plainly wrong this many times as far from the others as is typical, but not within `kNearM`.
constexpr double kFarFactor = 20, kNearM = 500;

bool hasFix(const PhotoInfo& info) {
    return info.gps && (std::abs(info.gps->latitudeDeg) > 1e-6 || std::abs(info.gps->longitudeDeg) > 1e-6);
}

/// Roughly, in metres.
double distanceBetween(const GpsPosition& a, const GpsPosition& b) {
    constexpr double kMetresPerDegree = 111'000;
    const double east =
        std::remainder(a.longitudeDeg - b.longitudeDeg, 360) * std::cos(radians(a.latitudeDeg));
    return kMetresPerDegree * std::hypot(east, a.latitudeDeg - b.latitudeDeg);
}

GpsPosition middleOf(const std::vector<PhotoInfo>& infos) {
    std::vector<double> latitudes, longitudes;
    for (const PhotoInfo& info : infos) {
        if (!hasFix(info)) continue;
        latitudes.push_back(info.gps->latitudeDeg);
        longitudes.push_back(info.gps->longitudeDeg);
    }
    return {median(latitudes), median(longitudes)};
}

void addControl(Survey& survey, const std::string& path, std::vector<Warning>& warnings) {
    const ControlList list = parseControlList(readFile(path, kLargestControlFile), survey.photoNames, path);
    warnings.insert(warnings.end(), list.warnings.begin(), list.warnings.end());
    std::vector<Vec3d> positions;
    for (const ControlList::Point& point : list.points) positions.push_back(point.position);
    survey.controlCrs = geo::convertToMetres(list.system, positions, path);
    for (const ControlList::Point& point : list.points) {
        ControlPoint control{point.name, positions[survey.control.size()], point.hasHeight};
        for (const auto& [photo, pixel] : point.marks)
            control.marks.push_back({photo, -1, pixel.as<float>()});
        survey.control.push_back(std::move(control));
    }
}

void noteFigures(StageContext& context, const Georeference& reference) {
    if (reference.gpsCount > 0)
        context.note("gps_error_m", std::hypot(reference.gpsAcrossM, reference.gpsHeightM));
    double sum = 0, count = 0;
    for (const ControlError& error : reference.control)
        if (error.used) sum += squaredNorm(error.errorM), ++count;
    if (count > 0) context.note("control_error_m", std::sqrt(sum / count));
}

}  // namespace

Survey gpsSurvey(const std::vector<Photo>& photos, const std::vector<PhotoInfo>& infos,
                 std::vector<Warning>& warnings) {
    const GpsPosition middle = middleOf(infos);
    std::vector<double> distances;
    for (const PhotoInfo& info : infos)
        if (hasFix(info)) distances.push_back(distanceBetween(middle, *info.gps));
    const double reach = maxOf(kNearM, kFarFactor * median(distances));
    const geo::UtmZone zone = geo::UtmZone::at(middle.latitudeDeg, middle.longitudeDeg);

    Survey survey{.gpsCrs = {zone.code(), zone.wkt()}};
    std::vector<std::string> atZero, farOff;
    for (int photo = 0; photo < int(photos.size()); ++photo) {
        survey.photoNames.push_back(photos[photo].name);
        const std::optional<GpsPosition>& gps = infos[photo].gps;
        if (!gps) continue;
        if (!hasFix(infos[photo]) || distanceBetween(middle, *gps) > reach) {
            (hasFix(infos[photo]) ? farOff : atZero).push_back(photos[photo].name);
            continue;
        }
        const Vec2d place = zone.project(gps->latitudeDeg, gps->longitudeDeg);
        const double altitude = gps->altitudeM.value_or(0);  // Receivers without one also write 0.
        survey.fixes.push_back({photo, {place.x, place.y, altitude}, altitude != 0});
    }
    if (!atZero.empty()) warnings.push_back(badGpsWarning(atZero, "is 0, 0"));
    if (!farOff.empty()) warnings.push_back(badGpsWarning(farOff, "lies far from all the others"));
    return survey;
}

Survey readSurvey(const std::vector<Photo>& photos, const std::vector<PhotoInfo>& infos,
                  const GeoOptions& options, std::vector<Warning>& warnings) {
    Survey survey =
        gpsSurvey(photos, options.useGps ? infos : std::vector<PhotoInfo>(infos.size()), warnings);
    if (!options.controlFile.empty()) addControl(survey, options.controlFile, warnings);
    return survey;
}

SparseModel placeOnMap(StageContext& context, SparseModel model, Survey survey) {
    GeoSolver solver(context.backend(), std::move(model), std::move(survey), context.options<GeoOptions>(),
                     !context.options<CameraOptions>().intrinsics.empty());
    context.drive(solver, {.progressFrom = kProgressBeforeMap});
    GeoResult result = solver.takeResult();
    for (const Warning& warning : result.warnings) context.warn(warning);
    if (result.georeference) {
        noteFigures(context, *result.georeference);
        const Key key =
            context.unitKey().add(context.recipeKey()).add(context.inputDigest()).add("georeference");
        context.save(key, std::move(*result.georeference));
        context.outputFor(kGeoreferencePart, key);
    }
    return std::move(result.model);
}

std::shared_ptr<const Georeference> georeferenceOf(const Workspace& workspace) {
    if (workspace.project().kind != "photos") return nullptr;
    return workspace.result<Georeference>("cameras", kGeoreferencePart);
}

std::vector<std::string> describe(const Georeference& reference) {
    std::vector<std::string> lines{
        fmt::format("The model is in metres, with its origin at {:.0f}, {:.0f}, {:.0f} in {}.",
                    reference.origin.x, reference.origin.y, reference.origin.z, reference.crs.name)};
    if (reference.gpsCount > 0)
        lines.push_back(fmt::format("The GPS of {} is off by {:.2f} m on the level and {:.2f} m in height.",
                                    counted(reference.gpsCount, "photo"), reference.gpsAcrossM,
                                    reference.gpsHeightM));
    for (const ControlError& point : reference.control)
        if (point.markCount >= 2)
            lines.push_back(fmt::format(
                "Control point {}: off by {:.3f} m (east {:.3f}, north {:.3f}, up {:.3f}), from {}{}.",
                point.name, norm(point.errorM), point.errorM.x, point.errorM.y, point.errorM.z,
                counted(point.markCount, "mark"), point.used ? "" : "; not used"));
    return lines;
}

}  // namespace maquette
