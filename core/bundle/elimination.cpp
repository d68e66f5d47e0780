#include "core/bundle/elimination.h"

#include <limits>

#include "core/base/launch.h"

namespace maquette::bundle {
namespace {

template <class T>
class EliminationIn final : public Elimination {
public:
    EliminationIn(Backend& backend, const Scene& scene, UnknownView unknowns, bool keepCouplings)
        : backend_(backend),
          scene_(scene),
          unknowns_(unknowns),
          frames_(backend, scene.current.cameras.size()),
          scales_(backend, scene.tracks.count()),
          residuals_(backend, scene.tracks.count()),
          factors_(backend, scene.current.points.size()),
          couplings_(backend, keepCouplings ? scales_.size() * 3 * unknowns.shape.stride : 0),
          responses_(backend, keepCouplings ? 0 : factors_.size()) {}

    void evaluate(const Estimate& estimate, Loss loss, Span<Totals> totals) override {
        const Tracks& tracks = scene_.tracks;
        sumOver(
            backend_, tracks.count() + scene_.cameraPriors.count() + scene_.controlPoints.count(),
            EvaluateCost<T>{tracks.view(), tracks.pixels, tracks.weights, estimate.cameras, estimate.points,
                            scene_.cameraPriors, scene_.controlPoints, loss, scales_, residuals_},
            totals);
    }

    void eliminate(double damping, Span<double> segmentSums) override {
        // The reduced matrix stays positive only while the damping outweighs the rounding of a point's
        // matrix.
        pointDamping_ = maxOf(T(damping), 8 * std::numeric_limits<T>::epsilon());
        forEach(backend_, frames_.count(), MakeFrames<T>{scene_.current.cameras, frames_});
        forEach(backend_, factors_.count(), FactorisePoints<T>{linearisation(), scene_.current.points});
        runTuned(backend_, SumSegments<T>{linearisation(), unknowns_.shape, segmentSums, couplings_});
    }

    void multiplyPairs(Span<const double> cameraSums, PairIndex index, Span<const Vec2i> pairs,
                       Span<double> blocks) override {
        if (blocks.empty()) return;
        runTuned(backend_, MultiplyPairs<T>{scene_.tracks.view(), couplings_, cameraSums, unknowns_.shape,
                                            index, pairs, blocks});
    }

    void multiply(Span<const double> vector, Span<SlotValues<double>> products) override {
        spread(vector);
        forEach(backend_, factors_.count(), RespondToCameras<T>{linearisation(), responses_});
        forEach(backend_, products.count(), ProjectResponses<T>{linearisation(), responses_, products});
    }

    void movePoints(Span<const double> step, Span<Vec3d> movedPoints, Span<Totals> totals) override {
        spread(step);
        sumOver(backend_, factors_.count(),
                MovePoints<T>{linearisation(), scene_.current.points, movedPoints}, totals);
    }

private:
    Linearisation<T> linearisation() {
        return {scene_.tracks.view(), frames_,      scales_, residuals_, factors_, scene_.pointRoles,
                scene_.controlPoints, pointDamping_};
    }

    void spread(Span<const double> step) {
        forEach(backend_, unknowns_.ofSlot.count(), SpreadStep<T>{unknowns_, step, frames_});
    }

    Backend& backend_;
    const Scene& scene_;
    UnknownView unknowns_;
    Buffer<Frame<T>> frames_;
    Buffer<T> scales_;
    Buffer<Vec2<T>> residuals_;
    Buffer<PointFactor<T>> factors_;
    Buffer<T> couplings_;
    Buffer<PointResponse<T>> responses_;
    T pointDamping_ = 0;
};

}  // namespace

std::unique_ptr<Elimination> makeElimination(Backend& backend, const Scene& scene, UnknownView unknowns,
                                             Precision precision, bool keepCouplings) {
    if (precision == Precision::F32)
        return std::make_unique<EliminationIn<float>>(backend, scene, unknowns, keepCouplings);
    return std::make_unique<EliminationIn<double>>(backend, scene, unknowns, keepCouplings);
}

}  // namespace maquette::bundle
