#pragma once

#include "ui/session/session.h"

class QMenu;
class QToolBar;
class QWidget;

namespace maquette {

/// Switches `object.isolate` and runs the project.
void addIsolateAction(QMenu& menu, Session& session);
/// A button that switches it on, and shows while the cameras go round something.
void addIsolateOffer(QToolBar& bar, Session& session);

void addMarkerSheetAction(QMenu& menu, Session& session, QWidget& window);

}  // namespace maquette
