#include "ui/model/edit_tools.h"

#include <QDoubleSpinBox>

#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/mend.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/mending.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

struct Mended {
    std::shared_ptr<TexturedMesh> mesh;
    std::shared_ptr<DrawnGeometry> drawn;
};

Mended mended(TexturedMesh before, const Edit& edit, const Workspace& workspace) {
    const Mend change = *editAs<Mend>(edit);
    const auto mesh = std::make_shared<TexturedMesh>(std::move(before));
    const Similarity frame =
        FrameFinder(solveOf(workspace.results())).editFromWorld(edit.kind, change.anchoring);
    checkEdit(applyMend(*mesh, change, frame), "The selection", "it holds " + whyIdle(change),
              change.action == "fill" ? "Select all around the hole." : "");
    const Geometry& shape = mesh->geometry;
    const bool isPlain = std::ranges::adjacent_find(shape.colors, std::not_equal_to()) == shape.colors.end();
    const auto drawn = std::make_shared<DrawnGeometry>(drawnMesh(*mesh));
    if (isPlain && mesh->pages.empty()) drawn->colors.reset();
    return {mesh, drawn};
}

}  // namespace

bool isFinishedModel(const Workspace& workspace, const std::string& stage) {
    return mendedStage(workspace).name == stage;
}

void EditTool::apply(std::function<Edit(const Workspace&)> make, bool trims, bool stays) {
    Session& session = context_.session;
    const StageStatus& status = session.workspace()->stage(context_.stage);
    const bool runs = trims && status.manifest &&
                      (isDense(*session.workspace(), context_.stage) || context_.stage == "splats");
    session.edit([make = std::move(make)](Project& project,
                                          const Workspace& workspace) { project.apply(make(workspace)); },
                 [&session, runs, stage = context_.stage] {
                     if (runs && !session.activeRun()) session.run({.targets = {stage}});
                 });
    if (!stays) context_.leave();
}

QWidget* EditTool::keyedButton(const QString& text, std::initializer_list<QKeySequence> keys,
                               std::function<void()> onPress, const char* role) {
    return withKeys(makeButton(text, std::move(onPress), role), keys);
}

void EditTool::mendAtOnce(std::shared_ptr<const TexturedMesh> mesh,
                          std::function<Edit(const Workspace&)> make,
                          std::function<void(const std::shared_ptr<const TexturedMesh>&)> onDone) {
    Session& session = context_.session;
    const auto result = std::make_shared<Mended>();
    session.edit(
        [result, mesh = std::move(mesh), make = std::move(make), stage = context_.stage](
            Project& project, const Workspace& workspace) {
            const Edit edit = make(workspace);
            if (const StageStatus& status = workspace.stage(stage); mesh || status.manifest)
                *result = mended(mesh ? *mesh : meshOf(workspace, status), edit, workspace);
            project.apply(edit);
        },
        [result, context = context_, view = QPointer(&viewport()), tool = QPointer(this),
         onDone = std::move(onDone)] {
            if (!result->mesh) return;
            if (view) view->holdStill();
            if (view) context.anticipate(result->drawn);
            if (tool && onDone) onDone(result->mesh);
            if (!context.session.activeRun()) context.session.run({.targets = {context.stage}});
        });
}

int EditTool::handleNear(QPointF position, double reachPx) const {
    const QList<QPointF> all = handles();
    const auto distance = [position](QPointF at) { return QLineF(at, position).length(); };
    const auto nearest = std::ranges::min_element(all, {}, distance);
    return distance(*nearest) < reachPx ? int(nearest - all.begin()) : -1;
}

std::array<Vec3f, 2> EditTool::modelBox(const DisplayFrame& frame) const {
    // Points have strays, which are no part of the model's size.
    const auto* mesh = dynamic_cast<const MeshLayer*>(viewport().layer("Mesh"));
    const std::vector<Vec3f> points = mesh != nullptr
                                          ? context_.session.transfer().read<Vec3f>(mesh->positions.array)
                                          : viewport().sampleModel();
    if (points.empty()) return {};
    return frame.boxOf(points);
}

QString EditTool::sizeText(Vec3f sides) const {
    return QString("%1 × %2 × %3 ").arg(sides.x, 0, 'g', 4).arg(sides.y, 0, 'g', 4).arg(sides.z, 0, 'g', 4) +
           (viewport().displayFrame().isInMetres ? "m" : "units");
}

QDoubleSpinBox* EditTool::lengthField(const QString& name, float size) {
    const int power = int(std::floor(std::log10(maxOf(size, 1e-6f))));
    auto* field = new QDoubleSpinBox;
    field->setAccessibleName(name);
    field->setToolTip(name);
    field->setDecimals(maxOf(4 - power, 2));
    field->setRange(-1e9, 1e9);
    field->setSingleStep(std::pow(10.0, power - 2));
    field->setKeyboardTracking(false);
    field->setFixedWidth(96);
    return field;
}

}  // namespace maquette
