#include "core/align/merge.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

/// Scans are large, so fewer of them than of photos are on their way.
constexpr int kMostScansAhead = 8;

DeviceCloud merged(StageContext& context, const MergeOptions& options, const Unit& unit = {}) {
    const auto alignment = context.read(kAlignment);
    const std::vector<Photo> files = context.filesOf(kAlignment);
    requireSound(alignment->scans.size() == files.size());
    std::vector<int> placed = firstNumbers(files.size());
    std::erase_if(placed, [&](int scan) { return alignment->scans[scan].fate != ScanFate::Placed; });
    ReadAhead<LoadedScan> ahead(
        placed, [&](int scan) { return loadScan(files[scan]); }, minOf(threadCount(), kMostScansAhead));
    const auto load = [&](int scan) {
        return MergeSolver::Input{ahead.take(scan).points, context.read(kScanSamples, files[scan].index)};
    };
    MergeSolver solver(context.backend(), *alignment, load, options);
    context.drive(solver, unit);
    return solver.cloud();
}

DeviceCloud mergeScans(StageContext& context) {
    DeviceCloud cloud = objectAlone(context, merged(context, context.options<MergeOptions>()));
    // The mesh's cells follow the footprints. Normal quality already uses every point, so high is the same.
    if (context.quality() == Quality::Draft) {
        std::vector<float> footprints = cloud.footprints.download();
        for (float& footprint : footprints) footprint *= 2;
        cloud.footprints = {context.backend(), footprints};
    }
    return cloud;
}

void runCloud(StageContext& context) {
    context.workOn(context.rosterOf(kAlignment));
    writeCloud(context, [&] { return mergeScans(context); });
}

void runObject(StageContext& context) {
    constexpr int kMostRoughPoints = 1'000'000;
    context.workOn(context.rosterOf(kAlignment));
    auto options = context.options<MergeOptions>();
    options.maxPoints = minOf(options.maxPoints, kMostRoughPoints);
    const Similarity upright = isolateIn(context, merged(context, options, {.progressTo = kRoughModelShare}));
    Alignment alignment = *context.read(kAlignment);
    alignment.origin = {};
    for (ScanPose& scan : alignment.scans)
        scan.worldFromScan = Rigid3d{upright.rotation, upright.translation} * scan.worldFromScan;
    context.write(kAlignment, std::move(alignment), context.rosterOf(kAlignment));
}

Stage scanObjectStage(const Plan& plan) {
    // It writes no `kScanSystem`, which ends that of the stage before: the frame is no longer the map's.
    return captureObjectStage(plan, {.reads = {.results = {kScanSamples}, .filesOf = {kAlignment}},
                                     .settings = {settingsOf<MergeOptions>},
                                     .writes = {kAlignment, kScanSystem},
                                     .run = runObject});
}

Stage scanCloudStage(const Plan& plan) {
    return captureCloudStage(plan, {.reads = {.results = {kScanSamples}, .filesOf = {kAlignment}},
                                    .settings = {settingsOf<QualityOptions>, settingsOf<MergeOptions>},
                                    .run = runCloud});
}

}  // namespace

const CaptureKind& scansKind() {
    static const CaptureKind kind{.name = "scans",
                                  .noun = "scan",
                                  .stages = {MAQUETTE_STAGE(alignStage), scanObjectStage, scanCloudStage},
                                  .isMeasured = true};
    return kind;
}

}  // namespace maquette
