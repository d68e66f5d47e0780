#pragma once

#include "core/base/image.h"
#include "core/base/vec.h"

namespace maquette::maps {

/// 1 in the cells that the map covers, and 0 in the others: where `heights` are known, without small islands,
/// and with the bays narrower than twice `radius` and all lakes.
[[nodiscard]] Image<float> outlineOf(const Image<float>& heights, int radius);

}  // namespace maquette::maps
