#pragma once

#include "ui/session/session.h"

class QMenu;

namespace maquette {

/// "Save picture" and "Record movie", of the view on show in the window.
void addPictureActions(QMenu& menu, Session& session, QWidget& window);

}  // namespace maquette
