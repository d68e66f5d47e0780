#pragma once

#include <Eigen/Core>

#include "core/base/solver.h"
#include "core/registration/captures.h"

namespace maquette::registration {

/// A small similarity about a pivot: a turn, a shift and a growth. Each is given by how far it moves a point
/// that is one lever from the pivot, so that they can be compared.
using Motion = Eigen::Matrix<double, 7, 1>;
using Stiffness = Eigen::Matrix<double, 7, 7>;
inline constexpr int kGrowth = 6;  ///< Its index, and so also the number of the rigid unknowns.

/// Of the rigid motions alone, unless `mayGrow`.
[[nodiscard]] Eigen::VectorXd eigenvaluesOf(const Stiffness& stiffness, bool mayGrow);

struct Pivot {
    Vec3d place;
    double lever = 1;

    /// How each part of a motion moves `point` along `normal`.
    [[nodiscard]] Motion slopeAt(Vec3f point, Vec3f normal) const;
    [[nodiscard]] Similarity similarityOf(const Motion& motion) const;
};

/// The normal equations of one iteration of ICP with a free scale, in the target's frame.
struct Pull {
    Pivot pivot;  ///< The middle of the inliers.
    Stiffness stiffness = Stiffness::Zero();
    Motion gradient = Motion::Zero();
    /// The stiffness that both surfaces bear out. Noise in one's normals adds nothing to it.
    Stiffness sharedStiffness = Stiffness::Zero();
    int samples = 0, inliers = 0;
    float error = 0;           ///< Of the inliers, as a root mean square.
    float spread = HUGE_VALF;  ///< The robust scale that the residuals ask for.

    Pull() = default;
    /// `scale` is that of the robust weights.
    Pull(const Pairs& pairs, float scale);

    /// What to apply to the source's points.
    [[nodiscard]] Similarity solve(bool mayGrow) const;
    /// How many motions the pairs leave free.
    [[nodiscard]] int unconstrained(bool mayGrow) const;
    [[nodiscard]] StepRecord record(const char* phase, int freeMotions) const;
};

}  // namespace maquette::registration
