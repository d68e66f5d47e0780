#include "ui/model/model_tools.h"

#include <QActionGroup>
#include <QEvent>
#include <QLayout>
#include <QToolBar>

#include "ui/measure/tools.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Shows a button's word beside its icon while the tool bar has room to spare.
class WordSwitch final : public QObject {
public:
    WordSwitch(QToolBar& toolBar, QToolButton& button) : QObject(&button), toolBar_(toolBar) {
        button.setProperty(kLabelled, true);
        toolBar.installEventFilter(this);
    }

private:
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::Resize) return false;
        setStyle(Qt::ToolButtonTextBesideIcon);
        if (toolBar_.sizeHint().width() > toolBar_.width()) setStyle(Qt::ToolButtonIconOnly);
        return false;
    }

    /// Of all the bar's labelled buttons, so that they look alike.
    void setStyle(Qt::ToolButtonStyle style) {
        for (QToolButton* button : toolBar_.findChildren<QToolButton*>())
            if (button->property(kLabelled).toBool()) button->setToolButtonStyle(style);
        toolBar_.layout()->invalidate();
    }

    static constexpr const char* kLabelled = "labelled";
    QToolBar& toolBar_;
};

}  // namespace

ModelTools::ModelTools(Session& session, Viewport& viewport, QToolBar& toolBar, const std::string& stage,
                       decltype(EditTool::Context::anticipate) anticipate)
    : context_{session, viewport, stage, [this] { leave(); }, std::move(anticipate)},
      toolBar_(toolBar),
      actions_(new QActionGroup(this)) {
    makeCard(*this);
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
    new WordSwitch(toolBar_, *button);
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
}

}  // namespace maquette
