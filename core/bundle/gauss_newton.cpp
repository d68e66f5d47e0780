#include "core/bundle/gauss_newton.h"

#include <numeric>

#include "core/base/launch.h"
#include "core/bundle/iterative.h"

namespace maquette::bundle {
namespace {

/// A full matrix of about 3,000 unknowns. Up to this, factorising is always the quicker way.
constexpr double kCheapOperations = 1e10;
/// Conjugate gradients carry a correction one band's width in an iteration, so they leave a scene bent that
/// is many widths long, such as a survey or a street. Its matrix is factorised for as long as it fits a card.
constexpr double kLeastLengthInBands = 4;
constexpr double kMostOperations = 3e12, kMostEntries = 5e8;
/// The same for what is kept of each observation, of each two cameras, and of those that share a point.
constexpr int kMostDirectObservations = 12'000'000;
constexpr std::size_t kMostDirectCameras = 32'768, kMostDirectPairs = 2'000'000;

bool paysToFactorise(double unknowns, double operations) {
    if (operations <= kCheapOperations) return true;
    const double band = std::sqrt(operations / unknowns);
    return unknowns >= kLeastLengthInBands * band && operations <= kMostOperations &&
           unknowns * band <= kMostEntries;
}

/// No order of the cameras makes the band narrower than the mean number of blocks in a row.
bool mayPayToFactorise(const Unknowns& unknowns, const CovisibleBits& bits) {
    const double blocks = double(bits.count()), count = unknowns.firstShared;
    return blocks <= kMostDirectPairs &&
           paysToFactorise(count, square(blocks * kLensSlot * kLensSlot) / maxOf(count, 1.0));
}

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
      sharedSums_(backend, std::size_t(plan_.unknowns.sharedCount()) * GradientTerm::kCount),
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
        const CovisibleBits bits(backend_, scene_);
        const bool isForced = solver == ReducedSolver::Direct;
        if (isForced || mayPayToFactorise(plan.unknowns, bits)) {
            const Covisibility covisibility = bits.lists();
            const auto operationsOf = [&](const Unknowns& unknowns) {
                return SkylineShape(firstColumns(covisibility, unknowns)).operations();
            };
            Unknowns banded = numberUnknowns(problem, scene_, bandedOrder(covisibility));
            if (operationsOf(banded) < operationsOf(plan.unknowns)) plan.unknowns = std::move(banded);
            if (isForced || paysToFactorise(plan.unknowns.count(), operationsOf(plan.unknowns)))
                plan.direct = std::make_unique<DirectSolver>(backend_, covisibility, plan.unknowns);
        }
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
    const SourceSums<GradientTerm> sums{
        unknowns, {unknowns.sources, cameraSums_, unknowns.shape}, GradientTerm::kCount, sharedSums_};
    forEach(backend_, sharedSums_.count(), sums);
    forEach(backend_, unknowns.count(), GatherGradient{sums, damping, gradient_, damping_});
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
