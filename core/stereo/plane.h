#pragma once

#include "core/base/wide.h"

namespace maquette::stereo {

/// A plane as one pixel sees it. Inverse depth is linear in the pixel's position, which makes carrying a
/// plane to another pixel, and fitting one to several, linear too.
template <class Real>
struct PlaneOf {
    Real inverseDepth = 0;
    Real slopeX = 0, slopeY = 0;  ///< For each pixel.

    MAQUETTE_HD Real at(Real dx, Real dy) const { return inverseDepth + slopeX * dx + slopeY * dy; }
    MAQUETTE_HD PlaneOf movedBy(Real dx, Real dy) const { return {at(dx, dy), slopeX, slopeY}; }

    /// Of unit length, facing the camera.
    MAQUETTE_HD Vec3<Real> normal(const Pinhole& camera, Vec3<Real> ray) const {
        const Real x = slopeX * camera.fx, y = slopeY * camera.fy;
        return -normalized(Vec3<Real>{x, y, inverseDepth - x * ray.x - y * ray.y});
    }
    static MAQUETTE_HD PlaneOf through(const Pinhole& camera, Vec3<Real> ray, Real inverseDepth,
                                       Vec3<Real> normal) {
        constexpr float kLeastFacing = 0.05f;  // Keeps the slopes finite for a plane seen edge on.
        const Real scale = inverseDepth / minOf(dot(normal, ray), -kLeastFacing);
        return {inverseDepth, normal.x * scale / camera.fx, normal.y * scale / camera.fy};
    }
};
using Plane = PlaneOf<float>;

inline constexpr float kUnmeasuredPx = 100;

/// The state of one pixel while it is being matched.
template <class Real>
struct alignas(maxOf<std::size_t>(8, alignof(Real))) EstimateOf {
    PlaneOf<Real> plane;  ///< Its inverse depth is 0 where the photo is masked.
    Real cost = 1;
    Real spreadPx = kUnmeasuredPx;
    BitsOf<Real> views = 0;  ///< One bit for each source photo that matches best.
};
using Estimate = EstimateOf<float>;

}  // namespace maquette::stereo
