#pragma once

#include "core/bundle/camera.h"

namespace maquette::bundle {

/// A Gaussian prior on a position. A weight is one over a variance; zero leaves the axis free.
struct Anchor {
    Vec3d position;
    Vec3d weight;

    MAQUETTE_HD Vec3d weighted(Vec3d v) const { return {weight.x * v.x, weight.y * v.y, weight.z * v.z}; }
    MAQUETTE_HD Vec3d gradient(Vec3d at) const { return weighted(at - position); }
    MAQUETTE_HD double cost(Vec3d at) const { return dot(gradient(at), at - position) / 2; }
};

struct ControlPoint {
    Anchor anchor;
    int point = 0;
};

/// A point's role is one of these, or an index into the control points.
inline constexpr int kFreePoint = -1;
inline constexpr int kHeldPoint = -2;

/// The priors on one camera's slots. That of a shared lens belongs to one of its cameras alone. All are
/// linear in the step, so the quadratic model of their cost is exact.
struct CameraPrior {
    Anchor centre;
    double lensValue[kLensNumbers] = {};
    double lensWeight[kLensNumbers] = {};

    MAQUETTE_HD double cost(const Camera<double>& camera) const {
        double sum = centre.cost(camera.centre);
        MAQUETTE_UNROLL
        for (int i = 0; i < kLensNumbers; ++i)
            sum += lensWeight[i] * square(lensNumber(camera.lens, i) - lensValue[i]) / 2;
        return sum;
    }

    MAQUETTE_HD double gradient(const Camera<double>& camera, int slot) const {
        if (slot < kShiftSlot) return 0;
        if (slot < kLensSlot)
            return -dot(camera.rotation.rows[slot - kShiftSlot], centre.gradient(camera.centre));
        const int i = slot - kLensSlot;
        return lensWeight[i] * (lensNumber(camera.lens, i) - lensValue[i]);
    }

    MAQUETTE_HD double curvature(const Camera<double>& camera, int slot, int other) const {
        if (slot >= kLensSlot || other >= kLensSlot) return slot == other ? lensWeight[slot - kLensSlot] : 0;
        if (slot < kShiftSlot || other < kShiftSlot) return 0;
        const Vec3d* axes = camera.rotation.rows;
        return dot(axes[slot - kShiftSlot], centre.weighted(axes[other - kShiftSlot]));
    }
};

}  // namespace maquette::bundle
