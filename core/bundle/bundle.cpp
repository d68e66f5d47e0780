#include "core/bundle/bundle.h"

#include <fmt/core.h>

#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/base/text.h"
#include "core/bundle/gauss_newton.h"
#include "core/bundle/scene_kernels.h"

namespace maquette {
namespace {

using bundle::Cost, bundle::Estimate, bundle::GaussNewton, bundle::Loss, bundle::Scene, bundle::Tracks,
    bundle::Trial;

/// A step below this is rounding, even if the cost is nearly zero and still halves.
constexpr double kLeastStepPx = 1e-9;
constexpr double kMostDamping = 1e12;

/// The damping of Levenberg-Marquardt, steered by Nielsen's rule.
class Damping {
public:
    explicit Damping(const BundleOptions& options)
        : least_(options.precision == Precision::F32 ? 1e-8 : 1e-13),
          value_(maxOf(options.initialDamping, least_)) {}

    [[nodiscard]] double value() const { return value_; }

    /// `gain` is the actual decrease over the expected one.
    void afterSuccess(double gain) {
        const double excess = 2 * gain - 1;
        value_ = maxOf(value_ * maxOf(0.1, 1 - excess * excess * excess), least_);
        growth_ = 4;
    }

    /// A system that rounding has made indefinite would be so again at the same damping.
    void afterFailure(bool indefinite) {
        value_ *= indefinite ? 10 : growth_;
        growth_ *= 2;
        if (indefinite) least_ = minOf(value_, 1e-5);
    }

private:
    double least_;
    double value_;
    double growth_ = 4;
};

Loss lossOf(const BundleOptions& options) {
    return {options.loss, options.lossScalePx};
}

std::vector<Warning> startWarnings(const Scene& scene) {
    const Tracks& tracks = scene.tracks;
    std::vector<Warning> warnings;
    std::vector<int> idle;
    for (int camera = 0; camera < int(scene.startCameras.size()); ++camera)
        if (!tracks.sees(camera)) idle.push_back(camera);
    if (!idle.empty())
        warnings.push_back({"camera_without_points",
                            fmt::format("{} with no points stayed in place; the first is camera {}.",
                                        counted(idle.size(), "camera"), idle[0])});
    if (tracks.pointsSeenOnce > 0)
        warnings.push_back({"point_seen_once",
                            fmt::format("One view alone cannot give the depth of {}; the first is point {}.",
                                        counted(tracks.pointsSeenOnce, "point"), tracks.firstPointSeenOnce)});
    if (const int dropped = tracks.original.count() - tracks.count(); dropped > 0)
        warnings.push_back(
            {"observations_dropped",
             fmt::format("Left out {} with no weight or no point in front of the camera; the first is "
                         "observation {}.",
                         counted(dropped, "observation"), tracks.original.downloadOne(tracks.count()))});
    return warnings;
}

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const Scene& scene) {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "bundle";
    const Estimate& estimate = scene.current;
    const Span<Vec2f> residuals =
        snapshot->reserve<Vec2f>(backend, "residuals", scene.tracks.original.size());
    backend.fill(residuals.data, 0, residuals.size * sizeof(Vec2f));
    forEach(backend, estimate.cameras.count(),
            bundle::DescribeCameras{estimate.cameras, scene.origin,
                                    snapshot->reserve<Rigid3f>(backend, "poses", estimate.cameras.size())});
    forEach(backend, estimate.points.count(),
            bundle::DescribePoints{scene.tracks.view(), scene.tracks.pixels, scene.tracks.original,
                                   estimate.cameras, estimate.points, scene.origin,
                                   snapshot->reserve<Vec3f>(backend, "points", estimate.points.size()),
                                   snapshot->reserve<float>(backend, "errors", estimate.points.size()),
                                   residuals});
    return snapshot;
}

}  // namespace

const char* nameOf(BundleStop stop) {
    switch (stop) {
    case BundleStop::NotYet: return "not_yet";
    case BundleStop::Converged: return "converged";
    case BundleStop::IterationLimit: return "iteration_limit";
    case BundleStop::NoProgress: return "no_progress";
    case BundleStop::NothingToDo: break;
    }
    return "nothing_to_do";
}

struct BundleSolver::Work {
    Work(Backend& device, const BundleProblem& problem, const BundleOptions& options)
        : backend(device),
          steps(device, problem, options),
          damping(options),
          loss(lossOf(options)),
          cost(steps.evaluate(loss)) {
        for (const BundleObservation& seen : problem.observations) squaredWeights += square(seen.weight);
    }

    Backend& backend;
    GaussNewton steps;
    Damping damping;
    Loss loss;
    Cost cost;
    double squaredWeights = 0;  ///< Dividing by it frees the cost of the observations' number and deviations.
    bool residualsAreCurrent = true;
    bool moved = false;
};

BundleSolver::BundleSolver(Backend& backend, const BundleProblem& problem, const BundleOptions& options)
    : options_(options) {
    validate(options_.settings());
    work_ = std::make_unique<Work>(backend, problem, options_);
    if (!std::isfinite(work_->cost.value))
        throw Error({.code = "bad_problem",
                     .subject = "bundle adjustment",
                     .cause = "the cost at the start is too large to compute",
                     .remedy = "Check the units of the lenses, poses and points."});
    summary_.initialCost = summary_.finalCost = work_->cost.value;
    summary_.solver = work_->steps.isDirect() ? ReducedSolver::Direct : ReducedSolver::Iterative;
    summary_.observationsUsed = work_->steps.scene().tracks.count();
    summary_.warnings = startWarnings(work_->steps.scene());
    if (summary_.observationsUsed == 0)
        finish(BundleStop::NothingToDo);
    else if (options_.maxIterations == 0)
        finish(BundleStop::IterationLimit);
}

BundleSolver::~BundleSolver() = default;

void BundleSolver::finish(BundleStop stop) {
    summary_.stop = stop;
    if (const int behind = work_->cost.observationsBehind; behind > 0)
        summary_.warnings.push_back(
            {"point_behind_camera",
             fmt::format("The point lies behind the camera in {}.", counted(behind, "observation"))});
}

BundleIteration BundleSolver::iterate() {
    Work& work = *work_;
    if (!work.residualsAreCurrent || work.loss != lossOf(options_)) {
        work.loss = lossOf(options_);
        work.cost = work.steps.evaluate(work.loss);
    }
    const double damping = work.damping.value(), negligible = options_.costTolerance * work.cost.value;
    const Trial trial = work.steps.tryStep(damping, work.loss);
    const double decrease = work.cost.value - trial.cost.value;
    const bool solved = std::isfinite(decrease), accepted = solved && decrease > 0;
    work.residualsAreCurrent = accepted;
    if (accepted) {
        work.steps.accept();
        work.cost = trial.cost;
        work.moved = true;
        work.damping.afterSuccess(trial.expectedDecrease > 0 ? decrease / trial.expectedDecrease : 1);
    } else {
        work.damping.afterFailure(!solved);
    }
    summary_.finalCost = work.cost.value;
    summary_.iterations.push_back(
        {work.cost.value, damping, trial.stepPx, accepted, trial.linearIterations, stopwatch_.seconds()});

    // A step that gains little although the model promised much has only overshot.
    const bool settled =
        maxOf(decrease, trial.expectedDecrease / 4) <= negligible || trial.stepPx < kLeastStepPx;
    if (solved && settled)
        finish(BundleStop::Converged);
    else if (work.damping.value() > kMostDamping)
        finish(BundleStop::NoProgress);
    else if (int(summary_.iterations.size()) >= options_.maxIterations)
        finish(BundleStop::IterationLimit);
    return summary_.iterations.back();
}

StepRecord BundleSolver::step(Watch watch) {
    const BundleIteration iteration = iterate();
    const auto done = float(summary_.iterations.size());
    // The number of iterations is not known in advance; most problems need about ten.
    StepRecord record{
        .phase = "adjust",
        .progress = finished() ? 1 : maxOf(done / (done + 5), done / float(options_.maxIterations))};
    record.values = {{"cost", iteration.cost},
                     {"mean_cost", iteration.cost / work_->squaredWeights},
                     {"damping", iteration.damping},
                     {"step_px", iteration.stepPx},
                     {"accepted", iteration.accepted ? 1 : 0},
                     {"linear_iterations", iteration.linearIterations}};
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(work_->backend, work_->steps.scene());
    return record;
}

void BundleSolver::writeTo(BundleProblem& problem) const {
    if (work_->moved) work_->steps.scene().writeTo(problem);
}

BundleSummary adjustBundle(Backend& backend, BundleProblem& problem, const BundleOptions& options) {
    BundleSolver solver(backend, problem, options);
    solver.runToEnd();
    solver.writeTo(problem);
    return solver.summary();
}

}  // namespace maquette
