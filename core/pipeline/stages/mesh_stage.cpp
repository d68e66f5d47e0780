#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/supplied.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/supplied.h"
#include "core/stereo/depth_maps.h"
#include "core/surface/fit.h"
#include "core/surface/surface.h"

namespace maquette {
namespace {

/// Photos seldom see behind a ledge or a statue, and leave wider holes than a sensor does.
struct PhotoSurfaceOptions : SurfaceOptions {
    PhotoSurfaceOptions() { maxHoleCells = 150; }
};

Key fitKey(const StageContext& context) {
    return context.keyBeforeEdits().add("fit");
}

DeviceMesh meshCloud(StageContext& context, const SurfaceOptions& options) {
    std::vector<DepthMap> maps;
    for (const auto& [results, worldFromCapture] : placedCaptures(context)) {
        if (!results.kind().depthMaps) continue;
        for (DepthMap& map : results.kind().depthMaps.get(results, [&] { context.checkpoint(0); })) {
            if (worldFromCapture) transform(map, *worldFromCapture);
            maps.push_back(std::move(map));
        }
    }
    std::vector<DepthView> views;
    for (const DepthMap& map : maps) views.push_back(map.view());
    const auto cloud = context.read(kCloud);
    SurfaceSolver solver(context.backend(), *cloud, views, options);
    context.drive(solver);
    DeviceMesh mesh = solver.takeMesh();
    context.save(fitKey(context), surfaceFitOf(context.backend(), mesh, views));
    return mesh;
}

/// The mesh is tested as it is made, and the figures are stored with it, for the runs that only trim it.
void runMesh(StageContext& context, const SurfaceOptions& options) {
    writeMesh(context, [&] { return objectAlone(context, meshCloud(context, options)); });
    const auto fit = context.find<SurfaceFit>(fitKey(context));
    if (!fit) return;
    context.keep(fitKey(context));
    const bool isCut =
        !context.edits<Crop>().empty() || !context.edits<ErasePoints>().empty() || isIsolated(context);
    for (const Finding& finding : findingsOf(*fit, isCut)) context.audit(finding);
}

template <class Options>
Stage meshingWith() {
    return {.name = "mesh",
            .version = 2,
            .reads = {{kCloud}},
            .readsOfEachCapture = [](const CaptureKind& kind) { return kind.depthMaps.reads; },
            .settings = {settingsOf<Options>},
            .writes = {kMesh},
            .effort = 3,
            .run = [](StageContext& context) { runMesh(context, context.options<Options>()); }};
}

void takeMesh(StageContext& context) {
    DeviceMesh mesh = readSuppliedMesh(context);  // Even if it is stored, for the reader's warnings.
    writeMesh(context, [&] { return std::move(mesh); });
}

}  // namespace

Stage meshStage(const Plan& plan) {
    Stage stage = anyHas(plan.captures, &CaptureKind::hasPhotos) ? meshingWith<PhotoSurfaceOptions>()
                                                                 : meshingWith<SurfaceOptions>();
    if (suppliedInput(plan.project, "mesh") != nullptr) {
        stage.reads = {};
        stage.readsOfEachCapture = [](const CaptureKind&) { return Reads{{kPoses, kSuppliedOrigin}}; };
        stage.readsSupplied = true;
        stage.run = takeMesh;
    }
    return trimmedByEdits(std::move(stage));
}

}  // namespace maquette
