#include "ui/model/model_tools.h"

#include <QActionGroup>
#include <QEvent>
#include <QToolBar>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Shows a button's word beside its icon while the tool bar has room to spare.
class WordSwitch final : public QObject {
public:
    WordSwitch(QToolBar& toolBar, QToolButton& button)
        : QObject(&button), toolBar_(toolBar), button_(button) {
        toolBar.installEventFilter(this);
    }

private:
    bool eventFilter(QObject*, QEvent* event) override {
        constexpr int kRoomyWidth = 680;
        if (event->type() == QEvent::Resize)
            button_.setToolButtonStyle(toolBar_.width() >= kRoomyWidth ? Qt::ToolButtonTextBesideIcon
                                                                       : Qt::ToolButtonIconOnly);
        return false;
    }

    QToolBar& toolBar_;
    QToolButton& button_;
};

}  // namespace

ModelTools::ModelTools(Session& session, Viewport& viewport, QToolBar& toolBar, const std::string& stage)
    : context_{session, viewport, stage, [this] { leave(); }}, actions_(new QActionGroup(this)) {
    makeCard(*this);
    layRow(this, {makeIconButton("close", "Leave the tool", [this] { leave(); })}, 6, {12, 4, 4, 4});
    const auto add = [&](const char* icon, const char* name, Qt::Key key,
                         EditTool* (*make)(EditTool::Context)) {
        QAction* action =
            toolBar.addAction(theme::icon(icon), name, key, this, [this, make] { activate(make); });
        action->setCheckable(true);
        return actions_->addAction(action);
    };
    const std::string& kind = session.workspace()->project().kind;
    add("orbit", "Look and pick", Qt::Key_V, nullptr)->setChecked(true);
    const auto labelled = [&](const char* word, QAction* action) {
        action->setIconText(word);
        auto* button = static_cast<QToolButton*>(toolBar.widgetForAction(action));
        new WordSwitch(toolBar, *button);
        button->setAccessibleName(action->text());
        return action;
    };
    labelled("Crop", add("crop", "Crop to a box", Qt::Key_C, makeCropTool));
    labelled("Lasso", add("lasso", "Lasso and delete", Qt::Key_L, makeLassoTool))
        ->setVisible(stageIndex(kind, stage) >= stageIndex(kind, "cloud"));
    labelled("Ground", add("ground", "Set the ground", Qt::Key_G, makeGroundTool));
    labelled("Measure", add("ruler", "Measure, or set the scale", Qt::Key_M, makeScaleTool));
    showShortcutsInTips(*actions_);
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

void ModelTools::activate(EditTool* (*make)(EditTool::Context)) {
    if (tool_ != nullptr) {
        tool_->hide();
        tool_->deleteLater();  // It may be the one that asked to leave.
    }
    context_.viewport.setCrop({});
    context_.viewport.setFocus();
    tool_ = make != nullptr ? make(context_) : nullptr;
    context_.viewport.setTool(tool_);
    if (tool_ != nullptr) static_cast<QBoxLayout*>(layout())->insertWidget(0, tool_);
    setVisible(tool_ != nullptr);
}

}  // namespace maquette
