#include "ui/model/model_tools.h"

#include <QActionGroup>
#include <QLayout>
#include <QSplitter>
#include <QToolBar>

#include "ui/measure/tools.h"
#include "ui/theme.h"
#include "ui/views/tool_bar_fit.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kWidestCard = 520;  ///< With its margins.

}  // namespace

ModelTools::ModelTools(Session& session, Viewport& viewport, QToolBar& toolBar, const std::string& stage,
                       decltype(EditTool::Context::anticipate) anticipate)
    : context_{session, viewport, stage, [this] { leave(); }, std::move(anticipate)},
      toolBar_(toolBar),
      actions_(new QActionGroup(this)) {
    makeCard(*this);
    setObjectName(kName);
    actions_->setProperty(kStaysUnfolded, true);
    layRow(this, {makeIconButton("close", "Leave the tool", [this] { leave(); })}, 6, {12, 4, 4, 4});
    add("orbit", "Look and pick", Qt::Key_V, nullptr)->setChecked(true);
    add("crop", "Crop to a box", Qt::Key_C, makeCropTool, "Crop");
    const Workspace& workspace = *session.workspace();
    if (isFinishedModel(workspace, stage))
        add("lasso", "Select and mend", Qt::Key_L, makeSelectTool, "Select");
    else if (stage == "cloud" || stage == "mesh" || stage == "splats")
        add("lasso", "Lasso and delete", Qt::Key_L, makeLassoTool, "Lasso");
    add("move", "Move, turn and set the origin", Qt::Key_O, makePlaceTool, "Move");
    add("ground", "Set the ground", Qt::Key_G, makeGroundTool, "Ground");
    add("scale", "Set the scale", Qt::Key_K, makeScaleTool, "Scale");
    add("ruler", "Measure", Qt::Key_M, makeMeasureTool, "Measure");
}

QAction* ModelTools::add(const char* icon, const char* name, Qt::Key key, const Factory& make,
                         const char* label) {
    QAction* action =
        toolBar_.addAction(theme::icon(icon), name, key, this, [this, make] { activate(make); });
    action->setCheckable(true);
    actions_->addAction(action);
    showShortcutsInTips(*actions_);
    if (label == nullptr) return action;
    action->setIconText(label);
    auto* button = static_cast<QToolButton*>(toolBar_.widgetForAction(action));
    button->setProperty(kHasSpareWord, true);
    button->setAccessibleName(name);
    return action;
}

void ModelTools::setAvailable(bool isAvailable) {
    actions_->setEnabled(isAvailable);
    if (!isAvailable) leave();
}

void ModelTools::leave() {
    if (tool_ == nullptr) return;
    actions_->actions().front()->setChecked(true);
    activate(nullptr);
}

void ModelTools::activate(const Factory& make) {
    if (tool_ != nullptr) {
        tool_->hide();
        tool_->deleteLater();  // It may be the one that asked to leave.
    }
    context_.viewport.setCrop({});
    context_.viewport.setModelMotion({});
    for (const QString& name : {EditTool::kSelectionLayer, EditTool::kOpenEdgesLayer})
        context_.viewport.removeLayer(name);
    context_.viewport.setFocus();
    tool_ = make != nullptr ? make(context_) : nullptr;
    context_.viewport.setTool(tool_);
    if (tool_ != nullptr) static_cast<QBoxLayout*>(layout())->insertWidget(0, tool_);
    setVisible(tool_ != nullptr);
    makeRoom();
}

/// A pane beside the viewport is folded away for as long as it would leave the card too little room.
void ModelTools::makeRoom() {
    auto* panes = qobject_cast<QSplitter*>(context_.viewport.parentWidget());
    if (panes == nullptr) return;
    if (tool_ == nullptr) {
        if (!usualPanes_.empty()) panes->setSizes(std::exchange(usualPanes_, {}));
    } else if (usualPanes_.empty() && context_.viewport.width() < kWidestCard) {
        usualPanes_ = panes->sizes();
        QList<int> sizes(usualPanes_.size());
        sizes.front() = panes->width();
        panes->setSizes(sizes);
    }
}

}  // namespace maquette
