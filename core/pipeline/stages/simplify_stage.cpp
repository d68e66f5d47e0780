#include <fmt/core.h>

#include "core/pipeline/frames.h"
#include "core/pipeline/stages/mending.h"
#include "core/surface/round_off.h"
#include "core/texture/simplify.h"

namespace maquette {
namespace {

Key errorKey(const StageContext& context) {
    return context.keyBeforeEdits().add("error");
}

DeviceMesh simplified(StageContext& context) {
    const auto full = context.read(kMesh);
    SimplifySolver solver(context.backend(), *full, context.options<SimplifyOptions>());
    context.drive(solver);
    DeviceMesh mesh = solver.mesh();
    roundOff(context.backend(), mesh);
    context.save(errorKey(context), simplifyErrorOf(context.backend(), *full, mesh));
    if (mesh.faces.count() > solver.budget() && solver.options().maxError == 0)
        context.warn(
            {"face_budget",
             fmt::format("The mesh keeps {} faces, more than mesh.max_faces: with fewer it would fold "
                         "or lose pieces. Raise mesh.min_piece or mesh.max_hole for a simpler shape.",
                         mesh.faces.count())});
    return mesh;
}

void runSimplify(StageContext& context) {
    const int faces = context.read(kMesh)->faces.count();
    const bool isMended = context.obeys<Mend>() && !context.edits<Mend>().empty();
    if (!isMended && faces <= context.options<SimplifyOptions>().budgetFor(faces)) {
        context.note("faces", faces);
        context.note("error", 0);
        return context.passOn(kMesh);
    }
    writeMended<DeviceMesh>(context, kMesh, [&] { return simplified(context); });
    if (const auto error = context.find<SimplifyError>(errorKey(context))) {
        context.keep(errorKey(context));
        context.note("error", error->shareOf(error->largest));
    }
}

}  // namespace

Stage simplifyStage(const Plan& plan) {
    Stage stage{.name = "simplify",
                .version = 3,
                .splitFrom = anyHas(plan.captures, &CaptureKind::views) ? "texture" : "",
                .reads = {{kMesh}},
                .settings = {settingsOf<SimplifyOptions>},
                .writes = {kMesh},
                .run = runSimplify};
    // Without a texture, this stage finishes the model. Poses are read only to find the frames of edits.
    if (!stage.splitFrom.empty()) return stage;
    if (savedEdits<Mend>(plan.project).empty()) return mendedByEdits(std::move(stage));
    return readingInTheWorld(mendedByEdits(std::move(stage)),
                             [](const CaptureKind&) { return Reads{{kPoses}}; });
}

}  // namespace maquette
