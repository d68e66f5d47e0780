#include <fmt/core.h>

#include "core/pipeline/graph/context.h"
#include "core/texture/simplify.h"

namespace maquette {
namespace {

void runSimplify(StageContext& context) {
    SimplifySolver solver(context.backend(), *context.read(kMesh), context.options<SimplifyOptions>());
    context.drive(solver);
    DeviceMesh mesh = solver.mesh();
    if (mesh.faces.count() > solver.options().maxFaces)
        context.warn(
            {"face_budget",
             fmt::format("The mesh keeps {} faces, more than mesh.max_faces: with fewer it would fold "
                         "or lose pieces. Raise mesh.min_piece or mesh.max_hole for a simpler shape.",
                         mesh.faces.count())});
    context.note("faces", mesh.faces.count());
    context.write(kMesh, std::move(mesh));
}

}  // namespace

Stage simplifyStage(const Plan& plan) {
    return {.name = "simplify",
            .splitFrom = anyHas(plan.captures, &CaptureKind::views) ? "texture" : "",
            .reads = {{kMesh}},
            .settings = {settingsOf<SimplifyOptions>},
            .writes = {kMesh},
            .run = runSimplify};
}

}  // namespace maquette
