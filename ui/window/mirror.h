#pragma once

#include <functional>

class QMenu;
class QWidget;

namespace maquette {

/// Adds an entry for each tool bar action, button and list within the widget, as they are now, so that a view
/// has a menu without declaring one. The entries only name the keys, which stay with the controls.
void mirrorControls(QMenu& menu, const QWidget& root);

/// Has the menu emptied and filled again whenever it opens. Returns it.
QMenu* keepFilled(QMenu* menu, std::function<void(QMenu&)> fill);

}  // namespace maquette
