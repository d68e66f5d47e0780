#pragma once

class QMenu;
class QWidget;

namespace maquette {

/// Adds an entry for each tool bar action, button and list within the widget, as they are now, so that a view
/// has a menu without declaring one. The entries only name the keys, which stay with the controls.
void mirrorControls(QMenu& menu, const QWidget& root);

/// Empties a menu of its entries and its submenus.
void emptyMenu(QMenu& menu);

}  // namespace maquette
