#pragma once

#include "core/map/map_photos.h"
#include "core/pipeline/graph/context.h"

namespace maquette {

/// Holds the photos of the blocks in hand, and no more however large the map is. Both must outlive it.
[[nodiscard]] MapPhotos passingPhotos(const StageContext& context, const PosedPhotos& posed);

}  // namespace maquette
