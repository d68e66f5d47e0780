#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/base/image.h"

// Depth images: 16-bit grey PNG or TIFF, and floats in TIFF or OpenEXR. What cannot be read throws the Error
// `unreadable`.
namespace maquette {

/// Floats are held as whole numbers: metres as millimetres, which are finer than a depth camera's noise.
inline constexpr float kStepsPerMetre = 1000;

/// Whole numbers stay as they are. Floats are multiplied by `floatScale`, and become 0 if that leaves 16
/// bits.
[[nodiscard]] Image<std::uint16_t> decodeDepth(std::string_view bytes, const std::string& name,
                                               float floatScale = kStepsPerMetre);

/// Nothing if the image has whole numbers.
[[nodiscard]] std::optional<Image<float>> decodeFloatDepth(std::string_view bytes, const std::string& name);

/// By its header: whether it has one channel of 16 bits or of floats.
[[nodiscard]] bool canHoldDepths(const std::filesystem::path& path);

}  // namespace maquette
