#pragma once

class QToolBar;

namespace maquette {

/// A button with this property shows its word beside its icon while there is room.
inline constexpr const char* kHasSpareWord = "has_spare_word";
/// A group of actions with this property keeps a button for each.
inline constexpr const char* kStaysUnfolded = "stays_unfolded";

/// Keeps all of the bar's controls in sight as it narrows. First the spare words go; then each group of
/// choices, from the last, is folded into one button with a menu; then the separators go.
void keepFitted(QToolBar& bar);

}  // namespace maquette
