#pragma once

#include "core/base/image.h"

// Operations on whole images of numbers, in which `kNoHeight` marks what is unknown.
namespace maquette::maps {

using FieldImage = DeviceImage<float>;

/// The greatest, or the least, known value within a square that reaches `radius` cells to each side.
[[nodiscard]] FieldImage dilated(const FieldImage& field, int radius);
[[nodiscard]] FieldImage eroded(const FieldImage& field, int radius);

/// Spans what is unknown as a membrane would. Requires a known value.
[[nodiscard]] FieldImage spanned(const FieldImage& field);

/// Each pass widens a feature by about a cell. Requires that all is known.
[[nodiscard]] FieldImage blurred(const FieldImage& field, int passes);

}  // namespace maquette::maps
