#include "core/pipeline/stages/mesh_stage.h"

#include "core/base/resample.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/supplied_stages.h"
#include "core/pipeline/trim.h"
#include "core/project/supplied.h"
#include "core/surface/surface.h"

namespace maquette {
namespace {

/// Photos seldom see behind a ledge or a statue, and leave wider holes than a sensor does.
struct PhotoSurfaceOptions : SurfaceOptions {
    PhotoSurfaceOptions() { maxHoleCells = 150; }
};

DeviceMesh meshWith(StageContext& context, const std::vector<DepthView>& views,
                    const SurfaceOptions& options) {
    const auto cloud = context.input<DeviceCloud>("cloud");
    SurfaceSolver solver(context.backend(), *cloud, views, options);
    context.drive(solver);
    return solver.takeMesh();
}

/// The surface holds all depth maps at once, so those of a large capture are thinned to this many pixels.
constexpr double kMostDepthPixels = 2.5e8;

/// Takes every `step`th pixel in each direction.
DepthMap thinned(Backend& backend, const DepthMap& map, int step) {
    const Pinhole& full = map.camera;
    const auto moved = [step](float centre) { return (centre - 0.5f) / float(step) + 0.5f; };
    const Pinhole camera{full.fx / float(step), full.fy / float(step),     moved(full.cx),
                         moved(full.cy),        ceilDiv(full.width, step), ceilDiv(full.height, step)};
    const ImageView<const float> all = map.depth.view();
    DepthMap result{camera, map.cameraFromWorld, {backend, camera.width, camera.height}};
    resizeByArea(backend,
                 ImageView<const float>{all.data, camera.width, camera.height, step * all.rowPitch, step},
                 result.depth.view());
    return result;
}

DeviceMesh meshPhotos(StageContext& context) {
    if (const Input* supplied = suppliedInput(context.workspace().project(), "mesh"))
        return readSuppliedMesh(context, *supplied);
    const int count = int(context.photos().size());
    std::vector<DepthMap> maps;
    std::vector<DepthView> views;
    for (int photo = 0; photo < count; ++photo) {
        const auto map = context.input<StereoMap>("depth", photo);
        if (!map) continue;
        const int step =
            int(std::ceil(std::sqrt(double(map->depth.pixels.size()) * count / kMostDepthPixels)));
        views.push_back(maps.emplace_back(thinned(context.backend(), *map, step)).view());
        context.checkpoint(0);
    }
    return meshWith(context, views, context.options<PhotoSurfaceOptions>());
}

}  // namespace

DeviceMesh meshCloud(StageContext& context, const std::vector<DepthView>& views) {
    return meshWith(context, views, context.options<SurfaceOptions>());
}

Stage surfaceStage(void (*run)(StageContext&)) {
    return {.name = "mesh",
            .settings = {settingsOf<SurfaceOptions>},
            .editKinds = {"crop", "erase_faces"},
            .effort = 3,
            .run = run};
}

Stage meshStage() {
    Stage stage =
        surfaceStage([](StageContext& context) { outputMesh(context, [&] { return meshPhotos(context); }); });
    stage.settings = {settingsOf<PhotoSurfaceOptions>};
    return stage;
}

}  // namespace maquette
