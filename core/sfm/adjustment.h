#pragma once

#include <vector>

#include "core/bundle/options.h"
#include "core/sfm/scene.h"

namespace maquette::sfm {

/// How much of a scene a bundle adjustment takes, and how far it goes.
struct AdjustmentPlan {
    int pointsPerPhoto = 0;  ///< Roughly; long tracks are preferred, spread over each photo.
    int iterations = 0;
    double costTolerance = 0;
    std::vector<int> moving;  ///< Unless empty, the other photos and the lenses are held.
};

/// A bundle adjustment problem drawn from a scene. Its cameras are numbered as the photos are.
struct Adjustment {
    BundleProblem problem;
    BundleOptions options;
    std::vector<int> tracks;  ///< For each point of the problem. A long track can have several.
};

[[nodiscard]] Adjustment adjustmentOf(const Scene& scene, const AdjustmentPlan& plan);

/// The points that were not drawn stay where they were, until the scene is triangulated again.
void apply(const Adjustment& adjustment, Scene& scene);

}  // namespace maquette::sfm
