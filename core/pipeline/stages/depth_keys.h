#pragma once

#include "core/pipeline/graph/context.h"
#include "core/stereo/view_plan.h"

namespace maquette {

/// For each pass and view, the hash of all that its depth map is made from: its own photo, camera and seeds,
/// and the maps of the pass before that it reads. The last pass is the filter's. So a map outlives a change
/// to photos that are far from it.
[[nodiscard]] std::vector<std::vector<Key>> depthKeysOf(const StageContext& context, const PosedPhotos& posed,
                                                        const std::vector<ViewPlan>& plans,
                                                        int matchingPasses);

}  // namespace maquette
