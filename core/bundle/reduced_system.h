#pragma once

#include "core/bundle/elimination.h"

namespace maquette::bundle {

/// What is left of the damped normal equations once the points are eliminated.
struct ReducedSystem {
    UnknownView unknowns;
    Span<const double> cameraSums;  ///< With the priors; see `BlockShape`.
    Span<const double> gradient;    ///< For each unknown.
    Span<const double> damping;     ///< What is added to the diagonal.

    /// An entry of a camera's own block, which leaves out what couples two of its observations.
    MAQUETTE_HD double own(int camera, int row, int column) const {
        const BlockShape shape = unknowns.shape;
        return cameraSums[std::size_t(camera) * shape.sumsSize() + row * shape.stride + column];
    }
};

class LinearSolver {
public:
    struct Solution {
        Span<const double> step;  ///< NaN if the matrix is not positive. Valid until the next call.
        int iterations = 0;
    };

    LinearSolver() = default;
    LinearSolver(const LinearSolver&) = delete;
    LinearSolver& operator=(const LinearSolver&) = delete;
    virtual ~LinearSolver() = default;

    virtual Solution solve(const ReducedSystem& system, Elimination& elimination) = 0;
};

/// Adds up each camera's segments and its priors, one entry of its sums at a time.
struct SumCameras {
    Span<const int> cameraSegments;
    Span<const double> segmentSums;
    Span<const Camera<double>> cameras;
    Span<const CameraPrior> priors;
    BlockShape shape;
    Span<double> cameraSums;

    MAQUETTE_HD void operator()(int entry, int camera) const {
        const std::size_t size = shape.sumsSize();
        double sum = priorTerm(camera, entry / shape.stride, entry % shape.stride);
        for (int i = cameraSegments[camera]; i < cameraSegments[camera + 1]; ++i)
            sum += segmentSums[i * size + entry];
        cameraSums[camera * size + entry] = sum;
    }

    MAQUETTE_HD double priorTerm(int index, int row, int column) const {
        const Camera<double>& camera = cameras[index];
        const int slot = slotOf(camera, column);
        if (slot < 0) return 0;
        if (row == shape.width) return priors[index].gradient(camera, slot);
        const int other = row < shape.width ? slotOf(camera, row) : slot;
        return other < 0 ? 0 : priors[index].curvature(camera, slot, other);
    }

    /// -1 for a column past the camera's last.
    static MAQUETTE_HD int slotOf(const Camera<double>& camera, int column) {
        for (int slot = 0; slot < kSlots; ++slot)
            if (camera.isFree(slot) && column-- == 0) return slot;
        return -1;
    }
};

/// A source's share of the gradient, and of the unreduced diagonal.
struct GradientTerm {
    enum { kSlope, kDiagonal, kCount };
    Span<const Source> sources;
    Span<const double> cameraSums;
    BlockShape shape;

    MAQUETTE_HD double operator()(int i, int which) const {
        return cameraSums[std::size_t(sources[i].camera) * shape.sumsSize() + sources[i].column +
                          (which == kSlope ? shape.gradientAt() : shape.diagonalAt())];
    }
};

struct GatherGradient {
    SourceSums<GradientTerm> sums;
    double dampingShare;
    Span<double> gradient;
    Span<double> damping;

    MAQUETTE_HD void operator()(int unknown) const {
        gradient[unknown] = sums.of(unknown, GradientTerm::kSlope);
        damping[unknown] = dampingShare * maxOf(sums.of(unknown, GradientTerm::kDiagonal), kLeastDiagonal);
    }
};

/// Takes the step, and adds up by how much it lowers the priors' cost.
struct MoveCameras {
    using Sum = Totals;
    UnknownView unknowns;
    Span<const double> step;
    Span<const Camera<double>> cameras;
    Span<const CameraPrior> priors;
    Span<Camera<double>> movedCameras;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        movedCameras[i] = moved(cameras[i], unknowns.spread(step, i));
        sum[0] += priors[i].cost(cameras[i]) - priors[i].cost(movedCameras[i]);
    }
};

}  // namespace maquette::bundle
