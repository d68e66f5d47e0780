#include "core/pipeline/stages/solid_stage.h"

#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/place.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/markers.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

bool hasGround(const StageContext& context) {
    const std::vector<PlacedCapture> placed = placedCaptures(context);
    return !context.edits<Ground>().empty() || isIsolated(context) ||
           (!placed.empty() && placed.front().results.read(kTrueScale));
}

/// `placing` holds the edits that make the model's frame.
void runSolid(StageContext& context, const Project& placing, bool isTextured) {
    const SolidFrame frame{modelFromSolve(placing, solveOf(context)), hasGround(context)};
    SolidSolver solver(context.backend(),
                       isTextured ? context.read(kTexturedMesh)->geometry : download(*context.read(kMesh)),
                       frame, context.options<SolidOptions>());
    context.drive(solver);
    for (Warning& warning : solver.warnings()) context.warn(std::move(warning));
    SolidBody body = solver.takeBody();
    const SolidFigures& figures = solver.figures();
    context.note("faces", double(body.shape.faces.size()));
    context.note("volume", figures.volume);
    context.note("area", figures.area);
    context.note("invented", figures.invented);
    context.note("base", figures.base);
    context.note("left_out", figures.leftOut);
    context.write(kSolid, std::move(body));
}

}  // namespace

void transfer(Archive& archive, SolidBody& body) {
    Geometry& shape = body.shape;
    archive(shape.positions, shape.normals, shape.colors, shape.deviations, shape.faces, body.worldFromShape);
    if (!archive.reading()) return;
    const std::size_t count = shape.positions.size();
    requireSound(count > 0 && shape.normals.size() == count && shape.colors.size() == count &&
                 shape.deviations.size() == count);
    requireSound(shape.faces, count);
}

Stage solidStage(const Plan& plan) {
    const bool isTextured = anyHas(plan.captures, &CaptureKind::views);
    Project placing;
    for (const Edit* edit : frameEdits(plan.project)) placing.edits.push_back(*edit);
    placing.editsApplied = placing.edits.size();
    return readingInTheWorld(
        {.name = "solid",
         .version = 2,
         .isOnRequest = true,
         .reads = {{isTextured ? PortName(kTexturedMesh) : PortName(kMesh)}},
         .settings = {settingsOf<SolidOptions>},
         .edits = {savedEdits<Ground>, savedEdits<Scale>, savedEdits<Move>, savedEdits<Origin>},
         .writes = {kSolid},
         .run = [placing, isTextured](StageContext& context) { runSolid(context, placing, isTextured); }},
        [](const CaptureKind&) {
            return Reads{.results = {kPoses}, .ifThere = {kObject, kTrueScale}};
        });
}

}  // namespace maquette
