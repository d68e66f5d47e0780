#pragma once

#include "core/base/setting.h"
#include "core/base/solver.h"
#include "core/icp/projective_kernels.h"

namespace maquette::icp {

struct ProjectiveOptions {
    int coarseIterations = 4, middleIterations = 5, fineIterations = 10;
    float maxDistanceM = 0.1f;
    float maxAngleDegrees = 20;
    float colorWeight = 1;
    float toleranceM = 2.5e-4f;

    [[nodiscard]] std::vector<Setting> settings();
};

/// The outcome of an alignment. Its shares are measured on the coarsest level.
struct Fit {
    Rigid3f targetFromSource;
    MotionSums sums;        ///< Of the last iteration.
    float overlap = 0;      ///< The share of the source's points that lie on the target's surface.
    float agreement = 0;    ///< The same among those that land on a measured pixel.
    float likeness = 1;     ///< The correlation of their greys; 1 without colour or contrast.
    int unconstrained = 0;  ///< How many motions the two leave free.
};

/// Aligns two depth images by point-to-plane ICP with a colour term, pairing each point with the pixel that
/// it projects to. docs/methods.md describes the method.
class ProjectiveIcp final : public Solver {
public:
    /// The pyramids must be of one size, and stay as they are while the solver lives.
    ProjectiveIcp(Backend& backend, const DepthPyramid& source, const DepthPyramid& target,
                  const Rigid3f& guess, const ProjectiveOptions& options = {});

    /// Every step reads them anew.
    [[nodiscard]] ProjectiveOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return finished_; }
    /// One iteration or, unwatched, all that are left in one launch.
    StepRecord step(Watch watch) override;

    /// These wait for the back end, and require a step.
    [[nodiscard]] Fit fit() const;
    [[nodiscard]] std::shared_ptr<Snapshot> snapshot(const Rigid3f& worldFromTarget) const;

private:
    [[nodiscard]] PairRules rulesFor(int level) const;

    Backend& backend_;
    const DepthPyramid &source_, &target_;
    Rigid3f guess_;
    ProjectiveOptions options_;
    Buffer<AlignState> state_;
    bool started_ = false, finished_ = false;
};

[[nodiscard]] Fit alignProjectively(Backend& backend, const DepthPyramid& source, const DepthPyramid& target,
                                    const Rigid3f& guess, const ProjectiveOptions& options = {});

}  // namespace maquette::icp
