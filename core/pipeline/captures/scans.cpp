#include "core/align/merge.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

/// Scans are large, so fewer of them than of photos are on their way.
constexpr int kMostScansAhead = 8;

DeviceCloud mergeScans(StageContext& context) {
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
    MergeSolver solver(context.backend(), *alignment, load, context.options<MergeOptions>());
    context.drive(solver);
    DeviceCloud cloud = solver.cloud();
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

Stage scanCloudStage(const Plan& plan) {
    return captureCloudStage(plan, {.reads = {.results = {kScanSamples}, .filesOf = {kAlignment}},
                                    .settings = {settingsOf<QualityOptions>, settingsOf<MergeOptions>},
                                    .run = runCloud});
}

}  // namespace

const CaptureKind& scansKind() {
    static const CaptureKind kind{.name = "scans",
                                  .noun = "scan",
                                  .stages = {MAQUETTE_STAGE(alignStage), scanCloudStage},
                                  .isMeasured = true};
    return kind;
}

}  // namespace maquette
