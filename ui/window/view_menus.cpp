#include "ui/window/view_menus.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>

#include "ui/dialogs/photos_dialog.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/window/mirror.h"
#include "ui/window/view_stack.h"

namespace maquette {
namespace {

constexpr const char* kModelOnly = "Model only";
/// On a lower screen the explanation starts hidden.
constexpr int kRoomyHeight = 700;

void listStages(QMenu& menu, Session& session) {
    for (const std::string& name : session.listedStages()) {
        QAction* entry = menu.addAction(titleOf(name).replace('&', "&&"), &session,
                                        [&session, name] { session.selectStage(name); });
        entry->setCheckable(true);
        entry->setChecked(name == session.selection().stage);
    }
}

/// One that is remembered under the key.
QAction* addSwitch(QMenu& menu, const QString& name, const QKeySequence& keys, const char* key, bool usual) {
    QAction* action = menu.addAction(name, keys);
    action->setCheckable(true);
    action->setChecked(QSettings().value(key, usual).toBool());
    QObject::connect(action, &QAction::toggled, action,
                     [key](bool isOn) { QSettings().setValue(key, isOn); });
    return action;
}

}  // namespace

QAction* addMakeMenu(QMenuBar& bar, Session& session) {
    const auto fill = [&session](QMenu& menu) {
        for (const StageStatus& status : session.workspace()->everyStage()) {
            if (!status.stage->isOnRequest) continue;
            const auto make = [&session, name = status.name] {
                session.selectStage(name);
                if (!isUpToDate(session.workspace()->stage(name))) session.run({.targets = {name}});
            };
            menu.addAction(titleOf(status.name), &session, make)
                ->setEnabled(status.state != StageState::Skipped);
        }
    };
    return keepFilled(bar.addMenu("&Make"), fill)->menuAction();
}

QList<QAction*> addViewMenus(QMenuBar& bar, Session& session, ViewStack& views) {
    QMenu* view = bar.addMenu("&View");
    keepFilled(view->addMenu("&Stage"), [&session](QMenu& menu) { listStages(menu, session); });
    QAction* photos = view->addAction(theme::icon("table"), "&Photos and lenses…", QKeySequence("Ctrl+T"),
                                      &views, [&] { showPhotos(session, *views.window()); });
    photos->setObjectName("photos");
    const QMenu* tools = keepFilled(bar.addMenu("&Tools"), [&views](QMenu& menu) {
        mirrorControls(menu, *views.currentView());
        if (menu.isEmpty()) menu.addAction("This view has no tools")->setEnabled(false);
    });
    const QMenu* timeline = keepFilled(bar.addMenu("Time&line"),
                                       [&views](QMenu& menu) { mirrorControls(menu, views.timeline()); });
    return {view->menuAction(), photos, tools->menuAction(), timeline->menuAction()};
}

void addLayoutEntries(QMenu& menu, QMainWindow& bench, ViewStack& views, std::function<void()> resetDocks) {
    const bool isRoomy = bench.screen()->availableSize().height() >= kRoomyHeight;
    QAction* timeline = addSwitch(menu, "Timeline", QKeySequence("Ctrl+L"), "window/timeline", true);
    QAction* explanation = addSwitch(menu, "Explanation", {}, "window/explanation", isRoomy);
    menu.addSeparator();
    QAction* alone = menu.addAction(kModelOnly, Qt::Key_F11);
    alone->setObjectName(kModelOnly);
    alone->setCheckable(true);
    const auto showParts = [=, &views] {
        views.showTimeline(timeline->isChecked() && !alone->isChecked());
        views.showExplanations(explanation->isChecked() && !alone->isChecked());
    };
    for (QAction* action : {timeline, explanation, alone})
        QObject::connect(action, &QAction::toggled, &views, showParts);
    showParts();
    QObject::connect(alone, &QAction::toggled, &bench,
                     [&bench, &views, before = QByteArray()](bool isOn) mutable {
                         if (isOn) before = bench.saveState();
                         for (QWidget* part : bench.findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
                             if (isOn && (part->inherits("QDockWidget") || part->inherits("QToolBar")))
                                 part->hide();
                         if (!isOn) bench.restoreState(before);
                         bench.window()->findChild<QStatusBar*>()->setHidden(isOn);
                         views.setFocus();
                     });
    menu.addAction("Reset the layout", &bench, [=, resetDocks = std::move(resetDocks)] {
        alone->setChecked(false);
        timeline->setChecked(true);
        explanation->setChecked(isRoomy);
        resetDocks();
    });
}

void leaveModelOnly(QWidget& window) {
    window.findChild<QAction*>(kModelOnly)->setChecked(false);
}

}  // namespace maquette
