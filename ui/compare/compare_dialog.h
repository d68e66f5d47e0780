#pragma once

#include "ui/session/session.h"

class QWidget;

namespace maquette {

/// Opens or raises the window that compares a result with a reference. It stays until the project closes.
void showCompareDialog(Session& session, QWidget& window);

}  // namespace maquette
