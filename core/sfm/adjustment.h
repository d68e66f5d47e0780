#pragma once

#include <vector>

#include "core/bundle/options.h"
#include "core/sfm/adjuster_options.h"
#include "core/sfm/strands.h"

namespace maquette::sfm {

/// An adjustment ends when a step gains less than this share of the cost: the first while photos are still
/// joining and more adjustments will follow, the second for the result.
inline constexpr double kRoughTolerance = 2e-3, kFineTolerance = 1e-4;
inline constexpr int kFineIterations = 25;
/// The noise is measured on adjusted cameras, so a second round drops outliers by what the first has left.
inline constexpr int kTightenRounds = 2;

/// How much of a scene a bundle adjustment takes, and how far it goes.
struct AdjustmentPlan {
    int pointsPerPhoto = 0;  ///< Roughly; long tracks are preferred, spread over each photo.
    int iterations = 0;
    double costTolerance = 0;
    std::vector<int> moving;  ///< Unless empty, the other photos and the lenses are held.
    /// If they have been drawn already. They last until the scene is triangulated again.
    std::shared_ptr<const Strands> strands;
};

/// A bundle adjustment problem drawn from a scene.
struct Adjustment {
    BundleProblem problem;
    BundleOptions options;
    std::vector<int> tracks;  ///< For each point of the problem. A long track can have several.
    std::vector<int> photos;  ///< For each of its cameras.
};

/// Its cameras are numbered as the photos are.
[[nodiscard]] Adjustment adjustmentOf(const Scene& scene, const AdjustmentPlan& plan);
/// Applies the user's settings, which may free fewer of the lenses' numbers.
void configure(Adjustment& adjustment, const AdjusterOptions& options);
/// Leaves only the cameras that see a point, so that adjusting a few costs the same in a scene of any size.
/// Requires a problem without priors on cameras.
void dropIdleCameras(Adjustment& adjustment);

/// The points that were not drawn stay where they were, until the scene is triangulated again.
void apply(const Adjustment& adjustment, Scene& scene);

}  // namespace maquette::sfm
