#pragma once

#include "core/base/image.h"

namespace maquette {

/// A photo in grey, at most 384 pixels on its longer side.
using Glance = Image<std::uint8_t>;

[[nodiscard]] Glance glanceAt(const Image<Rgba8>& photo);

/// Whether it is twice as wide as high and its right side runs on into its left, as a whole panorama's does.
[[nodiscard]] bool looksSpherical(const Image<Rgba8>& photo);

}  // namespace maquette
