#pragma once

#include <cstdint>

#include "core/base/rigid.h"
#include "core/base/sums.h"
#include "core/matching/unroll.h"

// The 6×6 normal equations of a small rigid motion, which every kind of ICP sums and solves. The motion is
// applied on the left, in the frame of the points that were added: p ← p + turn × p + shift. Keep that
// frame's origin near the points, since the sums are floats.
namespace maquette::icp {

/// The upper triangle of J'WJ row by row, then J'Wr, then the slots below.
using MotionSums = Sums<float, 32>;
inline constexpr int kGradientSlot = 21;
inline constexpr int kSquaredErrorSlot = 27;  ///< Of the inliers, unweighted.
inline constexpr int kInlierSlot = 28;
inline constexpr int kFirstFreeSlot = 29;  ///< This and the next two are the caller's.

/// What became of one source point. Snapshots hold these.
enum class PairFate : std::uint8_t { Inlier, NoPartner, TooFar, NormalsDisagree, Border, NoData };

struct Twist {
    Vec3f turn;  ///< An axis times an angle in radians.
    Vec3f shift;
};

/// Requires `row <= column`.
MAQUETTE_HD constexpr int slotOf(int row, int column) {
    return row * (11 - row) / 2 + column;
}

/// Adds a residual that grows by `dot(gradient, d)` when `point` moves by d. For point-to-plane ICP the
/// gradient is the target's normal. `T` is float, or a vector of floats with one residual in each lane.
template <class T, class Sum>
MAQUETTE_HD void addResidual(Sum& sums, Vec3<T> point, Vec3<T> gradient, T residual, T weight) {
    const Vec3<T> lever = cross(point, gradient);
    const T row[6] = {lever.x, lever.y, lever.z, gradient.x, gradient.y, gradient.z};
    MAQUETTE_UNROLL_FULLY
    for (int i = 0; i < 6; ++i) {
        const T weighted = weight * row[i];
        MAQUETTE_UNROLL_FULLY
        for (int j = i; j < 6; ++j) sums[slotOf(i, j)] += weighted * row[j];
        sums[kGradientSlot + i] += weighted * residual;
    }
}

MAQUETTE_HD float rmsError(const MotionSums& sums) {
    return std::sqrt(sums[kSquaredErrorSlot] / maxOf(sums[kInlierSlot], 1.0f));
}

/// The motion that minimises the residuals, by an LDL' factorisation. A trace of damping keeps a direction
/// that nothing constrains at rest; no residuals give no motion.
MAQUETTE_HD Twist solveMotion(const MotionSums& sums, float damping = 1e-5f) {
    const float floors[2] = {damping * (sums[slotOf(0, 0)] + sums[slotOf(1, 1)] + sums[slotOf(2, 2)]),
                             damping * (sums[slotOf(3, 3)] + sums[slotOf(4, 4)] + sums[slotOf(5, 5)])};
    float upper[6][6], inversePivots[6], x[6];
    MAQUETTE_UNROLL
    for (int i = 0; i < 6; ++i) {
        MAQUETTE_UNROLL
        for (int j = i; j < 6; ++j) upper[i][j] = sums[slotOf(i, j)] + (i == j ? floors[i / 3] : 0);
        x[i] = -sums[kGradientSlot + i];
        MAQUETTE_UNROLL
        for (int k = 0; k < i; ++k) {
            const float factor = upper[k][i] * inversePivots[k];
            MAQUETTE_UNROLL
            for (int j = i; j < 6; ++j) upper[i][j] -= factor * upper[k][j];
            x[i] -= factor * x[k];
        }
        inversePivots[i] = upper[i][i] > 1e-30f ? 1 / upper[i][i] : 0;
    }
    MAQUETTE_UNROLL
    for (int i = 5; i >= 0; --i) {
        MAQUETTE_UNROLL
        for (int j = i + 1; j < 6; ++j) x[i] -= upper[i][j] * x[j];
        x[i] *= inversePivots[i];
    }
    return {{x[0], x[1], x[2]}, {x[3], x[4], x[5]}};
}

/// The rigid motion of a twist, to first order in its angle, and exactly rigid for any angle.
template <class T = float>
MAQUETTE_HD Rigid3<T> motionOf(const Twist& twist) {
    const Vec3<T> half = twist.turn.as<T>() * T(0.5);
    return {rotationFromQuaternion(Vec4<T>{half.x, half.y, half.z, 1}), twist.shift.as<T>()};
}

/// How many independent motions have less than `minFirmness` of the stiffest one's stiffness: 3 for a plane.
/// Turns are taken about the points' middle and measured by how far they move them, so neither origin nor
/// unit matters.
[[nodiscard]] int freeMotionsOf(const MotionSums& sums, float minFirmness = 1e-3f);

}  // namespace maquette::icp
