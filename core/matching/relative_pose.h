#pragma once

#include <cstdint>
#include <vector>

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

struct RelativePose {
    Rigid3d secondFromFirst;   ///< The baseline has length 1.
    std::vector<int> inliers;  ///< Indices of the matches that fit and lie in front; empty on failure.
};

/// Five-point RANSAC with refinement, on the host. Match i joins `firstPixels[i]` and `secondPixels[i]`;
/// `maxErrorPx` bounds the Sampson distance. Most matches should be right, as verified ones are.
[[nodiscard]] RelativePose estimateRelativePose(const std::vector<Vec2f>& firstPixels,
                                                const std::vector<Vec2f>& secondPixels,
                                                const Lensd& firstLens, const Lensd& secondLens,
                                                float maxErrorPx, std::uint32_t seed = 1);

}  // namespace maquette
