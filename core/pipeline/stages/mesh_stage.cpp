#include "core/pipeline/frames.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/supplied.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/supplied.h"
#include "core/stereo/depth_maps.h"
#include "core/surface/surface.h"

namespace maquette {
namespace {

/// Photos seldom see behind a ledge or a statue, and leave wider holes than a sensor does.
struct PhotoSurfaceOptions : SurfaceOptions {
    PhotoSurfaceOptions() { maxHoleCells = 150; }
};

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
    return solver.takeMesh();
}

template <class Options>
Stage meshingWith() {
    return {.name = "mesh",
            .reads = {{kCloud}},
            .readsOfEachCapture = [](const CaptureKind& kind) { return kind.depthMaps.reads; },
            .settings = {settingsOf<Options>},
            .writes = {kMesh},
            .effort = 3,
            .run =
                [](StageContext& context) {
                    writeMesh(context, [&] { return meshCloud(context, context.options<Options>()); });
                }};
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
