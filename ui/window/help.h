#pragma once

class QMenu;
class QWidget;

namespace maquette {

/// The manual, the list of keys and the version.
void fillHelpMenu(QMenu& menu, QWidget& window);

}  // namespace maquette
