#pragma once

#include "core/base/image.h"
#include "core/base/vec.h"

namespace maquette {

/// How often an image can be halved without a remainder, and without getting a long side below `minLongSide`.
/// Never if that is 0.
[[nodiscard]] int halvingsWithin(Vec2i size, int minLongSide);

/// The mean of each two by two pixels, and the least of their alphas. Both sides must be even.
[[nodiscard]] Image<Rgba8> halved(const Image<Rgba8>& image);

}  // namespace maquette
