#pragma once

#include "core/bundle/direct.h"

namespace maquette::bundle {

struct Cost {
    double value = 0;
    int observationsBehind = 0;
};

/// What a step would do.
struct Trial {
    Cost cost;  ///< NaN if the system could not be solved.
    double expectedDecrease = 0;
    double stepPx = 0;
    int linearIterations = 0;
};

/// Damped Gauss-Newton steps on a scene. Which to take, and how much to damp, is the caller's choice.
class GaussNewton {
public:
    GaussNewton(Backend& backend, const BundleProblem& problem, const BundleOptions& options);

    [[nodiscard]] const Scene& scene() const { return scene_; }
    [[nodiscard]] const Unknowns& unknowns() const { return plan_.unknowns; }
    [[nodiscard]] bool isDirect() const { return plan_.direct != nullptr; }

    /// Of the current estimate.
    Cost evaluate(Loss loss);
    /// Requires that the current estimate has just been evaluated or accepted.
    Trial tryStep(double damping, Loss loss);
    /// Makes the last trial the current estimate.
    void accept() { std::swap(scene_.current, trial_); }
    /// Of these unknowns, in the last trial's system. Requires `isDirect()`.
    [[nodiscard]] std::vector<double> variances(const std::vector<int>& unknowns) const;

private:
    /// One of the two solvers is set.
    struct Plan {
        Unknowns unknowns;
        std::unique_ptr<DirectSolver> direct;
        std::unique_ptr<LinearSolver> iterative;
    };
    [[nodiscard]] Plan makePlan(const BundleProblem& problem, ReducedSolver solver) const;
    [[nodiscard]] ReducedSystem reduce(double damping);

    Backend& backend_;
    Scene scene_;
    Plan plan_;
    DeviceUnknowns unknowns_;
    std::unique_ptr<Elimination> elimination_;
    Estimate trial_;
    Buffer<double> segmentSums_;
    Buffer<double> cameraSums_;
    Buffer<double> sharedSums_;
    Buffer<double> gradient_;
    Buffer<double> damping_;
    Buffer<Totals> totals_;
};

}  // namespace maquette::bundle
