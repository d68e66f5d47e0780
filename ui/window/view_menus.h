#pragma once

#include "ui/session/session.h"

class QAction;
class QMainWindow;
class QMenu;
class QMenuBar;
class QWidget;

namespace maquette {

class ViewStack;

/// Adds the menu that computes the stages on request, and returns its entry in the bar.
QAction* addMakeMenu(QMenuBar& bar, Session& session);

/// Adds the menus View, Tools and Timeline, and returns their entries in the bar.
QList<QAction*> addViewMenus(QMenuBar& bar, Session& session, ViewStack& views);

/// Adds the switches for the timeline, the explanation and "Model only", and the reset of the layout.
void addLayoutEntries(QMenu& menu, QMainWindow& bench, ViewStack& views, std::function<void()> resetDocks);
/// Brings back what "Model only" has hidden.
void leaveModelOnly(QWidget& window);

}  // namespace maquette
