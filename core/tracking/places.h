#pragma once

#include "core/icp/depth_pyramid.h"
#include "core/tracking/frame.h"

namespace maquette::tracking {

/// A frame's binary features, and the points that they show in its camera's frame.
struct Landmarks {
    int frame = -1;
    std::vector<Vec3f> points;
    Buffer<std::uint32_t> descriptors;
    std::vector<float> thumbnail;  ///< A coarse grid of its depths.
};

struct Recognition {
    int frame = -1;
    int inliers = 0;
    Rigid3f knownFromQuery;
};

[[nodiscard]] Landmarks findLandmarks(Backend& backend, int index, const Frame& frame,
                                      const icp::DepthPyramid& pyramid);

/// Those of `known` that share a rigid set of landmarks with the query, the surest first.
[[nodiscard]] std::vector<Recognition> recognise(Backend& backend, const Landmarks& query,
                                                 const std::vector<const Landmarks*>& known);

/// Those of `known` whose depths are much like the query's, the most alike first.
[[nodiscard]] std::vector<int> lookAlikes(const Landmarks& query, const std::vector<const Landmarks*>& known);

/// A few guesses at target-from-source, from the two shapes alone.
[[nodiscard]] std::vector<Rigid3f> guessByShape(Backend& backend, const icp::DepthPyramid& source,
                                                const icp::DepthPyramid& target);

/// How different two views are, roughly as the angle in radians by which the scene shifts between them.
[[nodiscard]] double viewChange(const Rigid3d& worldFromA, const Rigid3d& worldFromB, double typicalDepthM);
/// Views that differ by this much count as different places.
inline constexpr double kPlaceSpacing = radians(12.0);

}  // namespace maquette::tracking
