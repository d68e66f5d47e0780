#pragma once

#include "ui/session/session.h"

class QWidget;

namespace maquette {

/// Opens or raises the table and the grid of the photos, with the lenses. It stays open beside the window
/// until the project closes.
void showPhotos(Session& session, QWidget& window);

}  // namespace maquette
