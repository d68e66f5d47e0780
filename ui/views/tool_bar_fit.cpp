#include "ui/views/tool_bar_fit.h"

#include <QActionGroup>
#include <QEvent>
#include <QLayout>
#include <QMenu>
#include <QToolBar>
#include <QToolButton>

namespace maquette {
namespace {

class ToolBarFit final : public QObject {
public:
    explicit ToolBarFit(QToolBar& bar) : QObject(&bar), bar_(bar) { bar.installEventFilter(this); }

private:
    /// Stands in the bar for its choices, while they are folded.
    struct Fold {
        QAction* stand;
        QList<QAction*> choices;
    };

    bool eventFilter(QObject*, QEvent* event) override {
        const bool hasOtherContents = event->type() == QEvent::LayoutRequest && bar_.sizeHint() != fitted_;
        if (event->type() == QEvent::Resize || event->type() == QEvent::Show || hasOtherContents) fit();
        return false;
    }

    void fit() {
        for (const Fold& fold : std::exchange(folds_, {})) {
            bar_.insertActions(fold.stand, fold.choices);
            bar_.removeAction(fold.stand);
            fold.stand->deleteLater();  // Its menu may be the cause of this.
        }
        showWords(true);
        showSeparators(true);
        if (isTooFull()) showWords(false);
        const QList<QAction*> actions = bar_.actions();
        for (auto at = actions.rbegin(); at != actions.rend() && isTooFull(); ++at)
            if (QActionGroup* group = (*at)->actionGroup();
                group != nullptr && !group->property(kStaysUnfolded).toBool() && (*at)->isVisible() &&
                bar_.actions().contains(*at))
                fold(*group);
        if (isTooFull()) showSeparators(false);
        bar_.layout()->invalidate();
        fitted_ = bar_.sizeHint();
    }

    [[nodiscard]] bool isTooFull() const {
        bar_.layout()->invalidate();
        return bar_.sizeHint().width() > bar_.width();
    }

    void showWords(bool areShown) {
        for (QToolButton* button : bar_.findChildren<QToolButton*>())
            if (button->property(kHasSpareWord).toBool())
                button->setToolButtonStyle(areShown ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
    }

    void showSeparators(bool areShown) {
        for (QAction* action : bar_.actions())
            if (action->isSeparator()) action->setVisible(areShown);
    }

    void fold(QActionGroup& group) {
        QList<QAction*> choices = bar_.actions();
        choices.removeIf([&](const QAction* action) { return action->actionGroup() != &group; });
        auto* button = new QToolButton;
        button->setAccessibleName(choices.front()->icon().isNull() ? "Show" : "Draw");
        button->setFocusPolicy(Qt::TabFocus);
        button->setIconSize(bar_.iconSize());
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(new QMenu(button));
        button->menu()->addActions(choices);
        QAction* stand = bar_.insertWidget(choices.front(), button);
        for (QAction* choice : choices) bar_.removeAction(choice);
        // It has room for the longest, so that choosing another never overfills the bar.
        int widest = 0;
        for (const QAction* choice : choices) {
            present(*button, *choice);
            widest = std::max(widest, button->sizeHint().width());
        }
        button->setFixedWidth(widest);
        const auto follow = [button, &group, first = choices.front()] {
            present(*button, group.checkedAction() != nullptr ? *group.checkedAction() : *first);
        };
        for (const QAction* action : group.actions())
            connect(action, &QAction::toggled, button, follow, Qt::QueuedConnection);
        connect(
            choices.front(), &QAction::visibleChanged, button, [this] { fit(); }, Qt::QueuedConnection);
        follow();
        folds_.push_back({stand, choices});
    }

    static void present(QToolButton& button, const QAction& choice) {
        button.setIcon(choice.icon());
        button.setText(choice.iconText() + " ▾");
        button.setToolTip(choice.toolTip() + ", or another");
    }

    QToolBar& bar_;
    std::vector<Fold> folds_;
    QSize fitted_;  ///< What the bar wanted after the last fit.
};

}  // namespace

void keepFitted(QToolBar& bar) {
    new ToolBarFit(bar);
}

}  // namespace maquette
