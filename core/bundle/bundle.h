#pragma once

#include <memory>
#include <vector>

#include "core/base/backend.h"
#include "core/base/error.h"
#include "core/base/solver.h"
#include "core/base/stopwatch.h"
#include "core/bundle/options.h"
#include "core/bundle/problem.h"

namespace maquette {

enum class BundleStop { NotYet, Converged, IterationLimit, NoProgress, NothingToDo };

/// In snake_case, such as "iteration_limit".
[[nodiscard]] const char* nameOf(BundleStop stop);

struct BundleIteration {
    double cost = 0;  ///< After the iteration: a rejected step leaves it as it was.
    double damping = 0;
    double stepPx = 0;  ///< How far the step meant to move a projection, as a root mean square.
    bool accepted = false;
    int linearIterations = 0;  ///< Of conjugate gradients; 0 for the direct solver.
    double seconds = 0;        ///< Since the solver's set-up began.
};

struct BundleSummary {
    double initialCost = 0;
    double finalCost = 0;
    BundleStop stop = BundleStop::NotYet;
    ReducedSolver solver = ReducedSolver::Automatic;  ///< The one that was chosen.
    int observationsUsed = 0;
    std::vector<BundleIteration> iterations;
    /// Names points behind a camera, points seen once and cameras that see nothing.
    std::vector<Warning> warnings;
};

/// Levenberg-Marquardt bundle adjustment, one iteration a step.
///
/// Unless held poses, held points or position priors fix the frame, the result keeps the pose of the first
/// camera that sees a point (or of the only held one) and its distance to the camera farthest from it.
class BundleSolver final : public Solver {
public:
    /// Copies what it needs. Throws the Error `bad_problem` for a wrong index or a number that is not finite.
    BundleSolver(Backend& backend, const BundleProblem& problem, const BundleOptions& options);
    ~BundleSolver() override;

    [[nodiscard]] bool finished() const override { return summary_.stop != BundleStop::NotYet; }
    StepRecord step(Watch watch) override;

    [[nodiscard]] BundleOptions& options() { return options_; }
    [[nodiscard]] const BundleSummary& summary() const { return summary_; }
    /// Writes the best lenses, poses and points so far into the problem that the solver was made from.
    void writeTo(BundleProblem& problem) const;

private:
    struct Work;

    BundleIteration iterate();
    void finish(BundleStop stop);

    Stopwatch stopwatch_;
    BundleOptions options_;
    BundleSummary summary_;
    std::unique_ptr<Work> work_;
};

/// Solves the problem in place.
BundleSummary adjustBundle(Backend& backend, BundleProblem& problem, const BundleOptions& options = {});

/// How well the observations and priors determine each lens's free numbers, for errors of one pixel along
/// each axis, with all else that is free marginalised; multiply by the actual error. A group gets its worst
/// number's deviation: 0 if it is fixed, and huge if it is undetermined. It costs about two iterations.
/// Many hundreds of cameras are taken in patches, which errs a little on the large side.
[[nodiscard]] std::vector<LensDeviation> lensDeviations(Backend& backend, const BundleProblem& problem,
                                                        const BundleOptions& options = {});

}  // namespace maquette
