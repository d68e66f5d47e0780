#include "ui/window/mirror.h"

#include <QAbstractSlider>
#include <QComboBox>
#include <QMenu>
#include <QRegularExpression>
#include <QToolBar>
#include <QToolButton>
#include <QWidgetAction>

namespace maquette {
namespace {

/// A name or a tip may end in its key, as in "Fit the view (F)".
QString entryText(QString name, const QString& tip, QString keys = {}) {
    static const QRegularExpression kEnding(
        R"( \(((?:\w+\+)*(?:\S|F\d+|Space|Left|Right|Home|End|Del|Esc))\)$)");
    if (keys.isEmpty()) keys = kEnding.match(name + ' ' + tip).captured(1);
    name.remove(kEnding);
    return keys.isEmpty() || name.contains('\t') ? name : name + '\t' + keys;
}

QString nameOf(const QWidget& widget) {
    const QString text = widget.property("text").toString();
    return !widget.accessibleName().isEmpty() ? widget.accessibleName()
           : !text.isEmpty()                  ? text
                                              : widget.toolTip();
}

void emptyMenu(QMenu& menu) {
    menu.clear();
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
}

void mirrorWidget(QMenu& menu, QWidget& widget);
void mirrorActions(QMenu& menu, const QList<QAction*>& actions);

void mirrorMenu(QMenu& menu, const QString& name, QMenu& source, bool isEnabled) {
    QMenu* own = menu.addMenu(name);
    own->setEnabled(isEnabled);
    QObject::connect(own, &QMenu::aboutToShow, &source, [own, &source] {
        emptyMenu(*own);
        emit source.aboutToShow();
        mirrorActions(*own, source.actions());
    });
}

void mirrorActions(QMenu& menu, const QList<QAction*>& actions) {
    for (QAction* action : actions) {
        const auto* holder = qobject_cast<QWidgetAction*>(action);
        if (!action->isVisible()) continue;
        if (action->isSeparator()) {
            menu.addSeparator();
        } else if (holder != nullptr) {
            if (holder->defaultWidget() != nullptr) mirrorWidget(menu, *holder->defaultWidget());
        } else if (action->menu() != nullptr) {
            mirrorMenu(menu, action->text(), *action->menu(), action->isEnabled());
        } else {
            const QString keys = action->shortcut().toString(QKeySequence::NativeText);
            QAction* entry =
                menu.addAction(action->icon(), entryText(action->text(), action->toolTip(), keys), action,
                               &QAction::trigger);
            entry->setEnabled(action->isEnabled());
            entry->setCheckable(action->isCheckable());
            entry->setChecked(action->isChecked());
        }
    }
}

void mirrorList(QMenu& menu, QComboBox& list) {
    QMenu* own = menu.addMenu(nameOf(list));
    own->setEnabled(list.isEnabled());
    for (int index = 0; index < list.count(); ++index) {
        QAction* entry = own->addAction(list.itemText(index).replace('&', "&&"), &list, [&list, index] {
            list.setCurrentIndex(index);
            emit list.activated(index);
            emit list.textActivated(list.itemText(index));
        });
        entry->setCheckable(true);
        entry->setChecked(index == list.currentIndex());
    }
}

void mirrorButton(QMenu& menu, QAbstractButton& button) {
    if (const auto* tool = qobject_cast<QToolButton*>(&button); tool != nullptr && tool->menu() != nullptr)
        return mirrorMenu(menu, nameOf(button), *tool->menu(), button.isEnabled());
    QAction* entry = menu.addAction(button.icon(), entryText(nameOf(button), button.toolTip()), &button,
                                    &QAbstractButton::click);
    entry->setEnabled(button.isEnabled());
    entry->setCheckable(button.isCheckable());
    entry->setChecked(button.isChecked());
}

void mirrorWidget(QMenu& menu, QWidget& widget) {
    if (const auto* bar = qobject_cast<QToolBar*>(&widget)) {
        mirrorActions(menu, bar->actions());
        menu.addSeparator();
    } else if (auto* list = qobject_cast<QComboBox*>(&widget)) {
        mirrorList(menu, *list);
    } else if (auto* button = qobject_cast<QAbstractButton*>(&widget)) {
        if (!nameOf(widget).isEmpty()) mirrorButton(menu, *button);
    } else if (qobject_cast<QAbstractSlider*>(&widget) != nullptr) {
        if (!widget.accessibleName().isEmpty())
            menu.addAction(widget.accessibleName() + "…", &widget, [&widget] { widget.setFocus(); });
    } else {
        mirrorControls(menu, widget);
    }
}

}  // namespace

void mirrorControls(QMenu& menu, const QWidget& root) {
    QWidgetList children = root.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    std::stable_partition(children.begin(), children.end(),
                          [](const QWidget* child) { return child->inherits("QToolBar"); });
    for (QWidget* child : children)
        if (!child->isWindow() &&
            !(child->isHidden() && child->testAttribute(Qt::WA_WState_ExplicitShowHide)))
            mirrorWidget(menu, *child);
}

QMenu* keepFilled(QMenu* menu, std::function<void(QMenu&)> fill) {
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill = std::move(fill)] {
        emptyMenu(*menu);
        fill(*menu);
    });
    return menu;
}

}  // namespace maquette
