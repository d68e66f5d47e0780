#include "core/bundle/iterative.h"

#include "core/base/launch.h"

namespace maquette::bundle {
namespace {

constexpr int kMaxIterations = 500;
/// Nash and Sofer's test: stop once an iteration lowers the model by less than this share of the average.
constexpr double kLeastGain = 0.05;

}  // namespace

IterativeSolver::IterativeSolver(Backend& backend, const Scene& scene, const Unknowns& unknowns)
    : backend_(backend),
      scene_(scene),
      groupStart_(backend, unknowns.groupStart),
      factors_(backend, groupStart_.size() - 1),
      vectors_(backend, 5 * std::size_t(unknowns.count())),
      segmentProducts_(backend, scene.tracks.segments.size()),
      slotProducts_(backend, unknowns.ofSlot.size()),
      sharedSums_(backend, std::size_t(unknowns.sharedCount()) * kSlots),
      total_(backend, 1) {}

double IterativeSolver::advance(const SearchVectors& vectors, double length) {
    sumOver(backend_, factors_.count(), AdvanceSearch{vectors, groupStart_, factors_, length}, total_);
    return total_.downloadOne(0)[0];
}

double IterativeSolver::curvatureAlong(const SearchVectors& vectors, const ReducedSystem& system,
                                       Elimination& elimination) {
    elimination.multiply(vectors.direction, segmentProducts_);
    forEach(backend_, slotProducts_.count(),
            SumProducts{system.unknowns, scene_.tracks.cameraSegments, segmentProducts_,
                        scene_.current.cameras, scene_.cameraPriors, vectors.direction, slotProducts_});
    const SourceSums<ProductTerm> products{
        system.unknowns, {system.unknowns.sources, slotProducts_}, 1, sharedSums_};
    forEach(backend_, system.unknowns.sharedCount(), products);
    sumOver(backend_, system.unknowns.count(), GatherProduct{system.damping, products, vectors}, total_);
    return total_.downloadOne(0)[0];
}

LinearSolver::Solution IterativeSolver::solve(const ReducedSystem& system, Elimination& elimination) {
    const std::size_t size = system.gradient.size;
    const auto part = [&](std::size_t index) { return vectors_.span().subspan(index * size, size); };
    const SearchVectors vectors{part(0), part(1), part(2), part(3), part(4)};
    vectors_.fillBytes(0);
    backend_.copy(vectors.residual.data, system.gradient.data, size * sizeof(double));
    const SourceSums<OwnTerm> entries{system.unknowns, {system}, kSlots, sharedSums_};
    forEach(backend_, sharedSums_.count(), entries);
    forEach(backend_, factors_.count(), FactoriseGroups{system, entries, groupStart_, factors_});

    double slope = advance(vectors, 0), memory = 0, totalGain = 0;
    int iterations = 0;
    while (slope > 0 && iterations < kMaxIterations) {
        forEach(backend_, int(size), TurnSearch{vectors, memory});
        const double curvature = curvatureAlong(vectors, system, elimination);
        if (!(curvature > 0)) break;
        const double length = slope / curvature, gain = length * slope, nextSlope = advance(vectors, length);
        memory = nextSlope / slope;
        slope = nextSlope;
        totalGain += gain;
        if (++iterations * gain < kLeastGain * totalGain) break;
    }
    return {vectors.solution, iterations};
}

}  // namespace maquette::bundle
