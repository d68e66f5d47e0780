#pragma once

#include <memory>

#include "core/bundle/camera_kernels.h"

namespace maquette::bundle {

/// All the work that is done for each observation, and so all that depends on the precision.
class Elimination {
public:
    Elimination() = default;
    Elimination(const Elimination&) = delete;
    Elimination& operator=(const Elimination&) = delete;
    virtual ~Elimination() = default;

    /// Finds the cost of an estimate, and keeps its residuals.
    virtual void evaluate(const Estimate& estimate, Loss loss, Span<Totals> totals) = 0;
    /// Eliminates the points at the scene's current estimate, which must be the one evaluated last.
    virtual void eliminate(double damping, Span<double> segmentSums) = 0;

    // These follow `eliminate`.
    /// See `MultiplyPairs`. Requires that couplings are kept.
    virtual void multiplyPairs(Span<const double> cameraSums, PairIndex index, Span<const Vec2i> pairs,
                               Span<double> blocks) = 0;
    /// The undamped reduced matrix, without the priors on cameras, times a vector: each segment's share.
    virtual void multiply(Span<const double> vector, Span<SlotValues<double>> products) = 0;
    virtual void movePoints(Span<const double> step, Span<Vec3d> movedPoints, Span<Totals> totals) = 0;
};

/// The scene and the unknowns must outlive it.
[[nodiscard]] std::unique_ptr<Elimination> makeElimination(Backend& backend, const Scene& scene,
                                                           UnknownView unknowns, Precision precision,
                                                           bool keepCouplings);

}  // namespace maquette::bundle
