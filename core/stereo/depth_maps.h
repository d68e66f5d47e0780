#pragma once

#include "core/base/depth_map.h"
#include "core/base/similarity.h"

namespace maquette {

/// Takes every `step`th pixel in each direction.
[[nodiscard]] DepthMap thinned(Backend& backend, const DepthMap& map, int step);

/// Makes it the map of the same scene after that has moved, and perhaps changed its size.
void transform(DepthMap& map, const Similarity& newFromOld);

}  // namespace maquette
