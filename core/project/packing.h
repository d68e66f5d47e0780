#pragma once

#include <optional>
#include <string>
#include <string_view>

// Lossless packing of arrays. Neighbouring elements are alike byte for byte, though the bytes within one are
// not. So the first bytes of all elements form a plane, the second another, and zstd packs each plane, or
// the differences along it.
namespace maquette {

/// The most bytes in a frame. It fits a processor's cache, and leaves enough frames for all threads.
inline constexpr std::size_t kFrameBytes = 1 << 20;

/// Requires whole elements, and no more than `kFrameBytes`.
[[nodiscard]] std::string packFrame(std::string_view elements, std::size_t elementBytes);
/// The bytes of frames that follow each other. Nothing if they are damaged.
[[nodiscard]] std::optional<std::string> unpackFrames(std::string_view frames);

}  // namespace maquette
