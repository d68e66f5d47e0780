#pragma once

#include "core/bundle/problem.h"

namespace maquette::test {

struct SceneSpec {
    int cameras = 8;
    int points = 200;
    int trackLength = 4;                               ///< A point is seen by this many consecutive cameras.
    std::vector<LensModel> models{LensModel::Radial};  ///< Lenses take these in turn.
    int lenses = 1;                                    ///< Cameras take them in turn.
    LensFreedom free{.focal = true, .k1 = true, .k2 = true};
    bool chain = false;  ///< Cameras travel along a wall, instead of round a cloud.
    double noisePx = 0;
    double outlierShare = 0;
    unsigned seed = 1;
};

inline constexpr LensFreedom kAllFree{true, true, true, true, true, true};
inline const std::vector kAllModels{LensModel::SimplePinhole, LensModel::Pinhole, LensModel::SimpleRadial,
                                    LensModel::Radial,        LensModel::OpenCv,  LensModel::Fisheye};

[[nodiscard]] Lensd sampleLens(LensModel model);
/// With the true lenses, poses and points.
[[nodiscard]] BundleProblem makeScene(const SceneSpec& spec);
/// Moves all that is free by some pixels' worth, times `amount`.
[[nodiscard]] BundleProblem perturbed(BundleProblem problem, double amount = 1);
/// Half the sum of the squared, weighted errors.
[[nodiscard]] double squaredCost(const BundleProblem& problem);

/// The largest differences between two solutions.
struct Difference {
    double centre = 0, angle = 0, point = 0, lensPx = 0, distortion = 0;
};
[[nodiscard]] Difference differenceOf(const BundleProblem& a, const BundleProblem& b);
/// Moves `problem` into the frame that a solver keeps when it starts from `start` and nothing is held.
[[nodiscard]] BundleProblem inFrameOf(const BundleProblem& start, BundleProblem problem);

}  // namespace maquette::test
