#include "ui/views/aligned_scans.h"

#include "core/base/statistics.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/register_stage.h"
#include "ui/render/display_frame.h"
#include "ui/views/icp_layers.h"

namespace maquette {
namespace {

/// Of each capture: enough to recognise it, and few enough to search at a click.
constexpr std::size_t kShownPoints = 200'000;

void addScans(AlignedScans& all, const Reader& results) {
    const auto alignment = results.read(kAlignment);
    const Roster& roster = results.rosterOf(kAlignment);
    const std::vector<std::string> names = results.namesOf(roster);
    all.overlaps = alignment->overlaps;
    all.cell = alignment->cell;
    for (std::size_t index = 0; index < roster.size(); ++index) {
        const ScanPose& pose = alignment->scans.at(index);
        const auto sample = results.read(kScanSamples, roster[index]);
        AlignedScans::Scan& scan = all.scans.emplace_back(
            AlignedScans::Scan{names[index],
                               roster[index],
                               pose.fate == ScanFate::Placed,
                               pose.middle,
                               {1, pose.worldFromScan.rotation, pose.worldFromScan.translation}});
        scan.points = sample->positions.download();
        scan.layer.positions = {arrayOf(sample, sample->positions)};
        scan.layer.normals = {arrayOf(sample, sample->normals)};
        scan.layer.footprints = {arrayOf(sample, sample->footprints)};
    }
}

void addCaptures(AlignedScans& all, const Reader& results) {
    const auto placement = results.read(kPlacement);
    all.overlaps = placement->overlaps;
    std::vector<double> radii;
    for (const Reader& capture : results.captures()) {
        const CapturePose& pose = placement->captures.at(all.scans.size());
        const auto cloud = capture.read(kCloud);
        std::vector<Vec3f> points = thinned(cloud->positions.download(), kShownPoints);
        const Vec3f middle = pose.middle.as<float>();
        radii.push_back(maxOf(radiusHolding(points, middle, 0.5), 1e-9f));
        for (Vec3f& point : points) point -= middle;
        AlignedScans::Scan& scan = all.scans.emplace_back(AlignedScans::Scan{
            capture.capture().name, capture.rosterOf(kPoses).at(0), pose.fate == CaptureFate::Placed,
            pose.middle, pose.worldFromCapture * Similarity{.translation = pose.middle}});
        if (scan.isPlaced && capture.kind().isMeasured && !all.jointFrame)
            all.jointFrame = int(all.scans.size()) - 1;
        scan.layer.positions = {hostArray(points)};
        scan.layer.normals = {hostArray(thinned(cloud->normals.download(), kShownPoints))};
        scan.layer.sizePx = 2.5f;
        scan.points = std::move(points);
    }
    // A capture that is left out has no size yet, so it is shown as large as the model.
    const double radius =
        radii.at(placement->reference) * all.scans[placement->reference].worldFromScan.scale;
    for (std::size_t index = 0; index < radii.size(); ++index)
        if (!all.scans[index].isPlaced) all.scans[index].worldFromScan = {.scale = radius / radii[index]};
}

}  // namespace

AlignedScans::AlignedScans(const Workspace& workspace, const std::string& stage)
    : areCaptures(workspace.stage(stage).stage->makes(kPlacement)) {
    (areCaptures ? addCaptures : addScans)(*this, workspace.resultsAt(stage));
    for (int index = 0; index < std::ssize(scans); ++index) {
        if (scans[index].isPlaced && !jointFrame) jointFrame = index;
        PointsLayer& layer = scans[index].layer;
        layer.shading = Shading::Lit;
        layer.paint.color = scanColor(index);
        layer.worldFromModel = toQt(scans[index].worldFromScan);
    }
}

AlignedScans::AlignedScans(const Workspace& workspace, const std::string& stage, JobControl& control) {
    for (const Photo& file : workspace.resultsAt(stage).filesOf(kInputs)) {
        control.checkpoint();
        Scan& scan = scans.emplace_back(Scan{file.name, file.index});
        try {
            const align::ScanPoints points = loadScan(file).points;
            scan.middle = points.middle;
            scan.layer.positions = {hostArray(thinned(points.positions, kShownPoints))};
        } catch (const Error&) {
            continue;  // The stage reports it, with the cause.
        }
        scan.layer.paint.color = scanColor(int(scans.size()) - 1);
    }
}

int AlignedScans::indexOf(const Workspace& workspace, int photo) const {
    if (photo < 0 || photo >= std::ssize(workspace.photos())) return 0;
    const int index = areCaptures ? workspace.photos()[photo].capture
                                  : int(std::ranges::find(scans, photo, &Scan::photo) - scans.begin());
    return index < std::ssize(scans) ? index : 0;
}

}  // namespace maquette
