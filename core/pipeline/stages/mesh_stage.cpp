#include "core/pipeline/stages/mesh_stage.h"

#include "core/pipeline/stage.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/supplied_stages.h"
#include "core/pipeline/trim.h"
#include "core/project/supplied.h"
#include "core/surface/surface.h"

namespace maquette {
namespace {

DeviceMesh meshPhotos(StageContext& context) {
    if (const Input* supplied = suppliedInput(context.workspace().project(), "mesh"))
        return readSuppliedMesh(context, *supplied);
    std::vector<std::shared_ptr<const StereoMap>> maps;
    std::vector<DepthView> views;
    for (int photo = 0; photo < int(context.photos().size()); ++photo) {
        if (auto map = context.input<StereoMap>("depth", photo)) {
            views.push_back(map->view());
            maps.push_back(std::move(map));
        }
    }
    return meshCloud(context, views);
}

}  // namespace

DeviceMesh meshCloud(StageContext& context, const std::vector<DepthView>& views) {
    const auto cloud = context.input<DeviceCloud>("cloud");
    SurfaceSolver solver(context.backend(), *cloud, views, context.options<SurfaceOptions>());
    context.drive(solver);
    return solver.takeMesh();
}

Stage meshStage() {
    return {.name = "mesh",
            .settings = {settingsOf<SurfaceOptions>},
            .editKinds = {"crop", "erase_faces"},
            .effort = 3,
            .run = [](StageContext& context) { outputMesh(context, [&] { return meshPhotos(context); }); }};
}

}  // namespace maquette
