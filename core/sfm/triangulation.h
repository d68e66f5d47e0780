#pragma once

#include <vector>

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// In the end, a keypoint further than this many deviations from its point is an outlier.
inline constexpr double kOutlierSigmas = 5;

/// What a point must satisfy.
struct PointLimits {
    double maxErrorPx = 4;   ///< Before `pixelScale`.
    double maxSigmas = 1e9;  ///< The error in units of the scene's keypoint noise.
    double minAngle = radians(1.5);
};

/// Fits each track's point to the placed photos as they now stand, and decides which sightings agree with
/// it. Where some do not, another point that more of them agree with is sought.
void triangulate(Scene& scene, const PointLimits& limits);

/// The same, for just the tracks that these photos see.
void triangulateIn(Scene& scene, const std::vector<int>& photos, const PointLimits& limits);

/// Chains the tracks anew from the matches that the cameras bear out, and triangulates them. This frees
/// true matches that false ones had blocked. A track that holds two points is parted.
void rebuildTracks(Scene& scene, const SfmInput& input, const PointLimits& limits);

}  // namespace maquette::sfm
