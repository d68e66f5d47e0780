#include "core/bundle/gauss_newton.h"

#include <numeric>

#include "core/base/launch.h"
#include "core/bundle/iterative.h"

namespace maquette::bundle {
namespace {

// Past any of these, conjugate gradients take over. The first is a full matrix of about 3,000 unknowns.
constexpr double kMostDirectOperations = 1e10;
constexpr std::size_t kMostDirectCameras = 4096;
constexpr int kMostDirectObservations = 4'000'000;

enum TotalsIndex { kCostTotals, kPointTotals, kCameraTotals, kTotalsCount };

Cost costOf(const Totals& totals) {
    return {totals[0], int(totals[1])};
}

}  // namespace

GaussNewton::GaussNewton(Backend& backend, const BundleProblem& problem, const BundleOptions& options)
    : backend_(backend),
      scene_(backend, problem, options.dropBehind),
      plan_(makePlan(problem, options.solver)),
      unknowns_(backend, plan_.unknowns),
      elimination_(makeElimination(backend, scene_, unknowns_.view(), options.precision, isDirect())),
      trial_{{backend, problem.cameras.size()}, {backend, problem.points.size()}},
      segmentSums_(backend, scene_.tracks.segments.size() * plan_.unknowns.shape.sumsSize()),
      cameraSums_(backend, problem.cameras.size() * plan_.unknowns.shape.sumsSize()),
      gradient_(backend, plan_.unknowns.count()),
      damping_(backend, gradient_.size()),
      totals_(backend, kTotalsCount) {
    trial_.cameras.fillBytes(0);  // Kernels never write a camera's padding, but it is downloaded.
}

GaussNewton::Plan GaussNewton::makePlan(const BundleProblem& problem, ReducedSolver solver) const {
    std::vector<int> order(problem.cameras.size());
    std::iota(order.begin(), order.end(), 0);
    Plan plan{numberUnknowns(problem, scene_, order)};
    const bool isSmall =
        order.size() <= kMostDirectCameras && scene_.tracks.count() <= kMostDirectObservations;
    if (solver == ReducedSolver::Direct || (solver == ReducedSolver::Automatic && isSmall)) {
        const Covisibility covisibility = findCovisibility(backend_, scene_.tracks);
        const auto operationsOf = [&](const Unknowns& unknowns) {
            return SkylineShape(firstColumns(covisibility, unknowns)).operations();
        };
        Unknowns banded = numberUnknowns(problem, scene_, bandedOrder(covisibility));
        if (operationsOf(banded) < operationsOf(plan.unknowns)) plan.unknowns = std::move(banded);
        if (solver == ReducedSolver::Direct || operationsOf(plan.unknowns) <= kMostDirectOperations)
            plan.direct = std::make_unique<DirectSolver>(backend_, covisibility, plan.unknowns);
    }
    if (!plan.direct) plan.iterative = std::make_unique<IterativeSolver>(backend_, scene_, plan.unknowns);
    return plan;
}

Cost GaussNewton::evaluate(Loss loss) {
    elimination_->evaluate(scene_.current, loss, totals_.span().subspan(kCostTotals, 1));
    return costOf(totals_.downloadOne(kCostTotals));
}

ReducedSystem GaussNewton::reduce(double damping) {
    const UnknownView unknowns = unknowns_.view();
    elimination_->eliminate(damping, segmentSums_);
    forEachPixel(backend_, unknowns.shape.sumsSize(), scene_.current.cameras.count(),
                 SumCameras{scene_.tracks.cameraSegments, segmentSums_, scene_.current.cameras,
                            scene_.cameraPriors, unknowns.shape, cameraSums_});
    forEach(backend_, unknowns.count(), GatherGradient{unknowns, cameraSums_, damping, gradient_, damping_});
    return {unknowns, cameraSums_, gradient_, damping_};
}

Trial GaussNewton::tryStep(double damping, Loss loss) {
    LinearSolver& solver = isDirect() ? *plan_.direct : *plan_.iterative;
    const auto [step, iterations] = solver.solve(reduce(damping), *elimination_);
    const auto total = [&](TotalsIndex index) { return totals_.span().subspan(index, 1); };
    sumOver(backend_, trial_.cameras.count(),
            MoveCameras{unknowns_.view(), step, scene_.current.cameras, scene_.cameraPriors, trial_.cameras},
            total(kCameraTotals));
    elimination_->movePoints(step, trial_.points, total(kPointTotals));
    elimination_->evaluate(trial_, loss, total(kCostTotals));
    const std::vector<Totals> totals = totals_.download();
    const double movement = totals[kPointTotals][1];
    return {costOf(totals[kCostTotals]), totals[kPointTotals][0] + totals[kCameraTotals][0],
            movement > 0 ? std::sqrt(movement / scene_.tracks.count()) : 0, iterations};
}

std::vector<double> GaussNewton::variances(const std::vector<int>& unknowns) const {
    return plan_.direct->matrix().inverseDiagonal(unknowns);
}

}  // namespace maquette::bundle
