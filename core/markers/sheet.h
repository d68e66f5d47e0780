#pragma once

#include <optional>
#include <string>

#include "core/base/vec.h"

// A ring of tags for an object to stand in. Sheets are printed and kept, so their layout never changes.
namespace maquette {

/// The side of a tag's black square.
inline constexpr double kSheetTagSizeM = 0.024;

enum class SheetPaper { A4, Letter };

/// The tag's centre from the middle of the page, with x to the right and y to the top. Nothing for a tag
/// that is not on the sheet. It is the same on every paper.
[[nodiscard]] std::optional<Vec2d> placeOnSheetM(int tagId);

/// One page of SVG, in millimetres.
[[nodiscard]] std::string markerSheetSvg(SheetPaper paper);

}  // namespace maquette
