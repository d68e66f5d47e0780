#pragma once

#include <vector>

#include "core/base/sparse_model.h"

namespace maquette {

/// What the tie points say about how to find one photo's depth.
struct ViewPlan {
    std::vector<int> sources;   ///< The photos to match against, best first. Empty: no depth can be found.
    std::vector<int> overlaps;  ///< The photos to compare depths with; the sources come first.
    std::vector<int> nearest;   ///< The photos that share the most tie points with it, the most first.
    std::vector<Vec3f> seeds;   ///< The photo's tie points, in its camera's frame.
    float nearDepth = 0, farDepth = 0;  ///< The range that random guesses are drawn from.
};

/// One plan for each photo of the model. A photo that is in a plan has sources itself.
[[nodiscard]] std::vector<ViewPlan> planViews(const SparseModel& model, int sourceCount);

/// The photos that have sources, ordered so that each tends to need the same photos as the one before.
[[nodiscard]] std::vector<int> workOrder(const std::vector<ViewPlan>& plans);

}  // namespace maquette
