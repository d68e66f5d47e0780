#pragma once

#include "core/base/lens.h"

namespace maquette::stereo {

/// A plane as one pixel sees it. Inverse depth is linear in the pixel's position, which makes carrying a
/// plane to another pixel, and fitting one to several, linear too.
struct Plane {
    float inverseDepth = 0;
    float slopeX = 0, slopeY = 0;  ///< For each pixel.

    MAQUETTE_HD float at(float dx, float dy) const { return inverseDepth + slopeX * dx + slopeY * dy; }
    MAQUETTE_HD Plane movedBy(float dx, float dy) const { return {at(dx, dy), slopeX, slopeY}; }

    /// Of unit length, facing the camera.
    MAQUETTE_HD Vec3f normal(const Pinhole& camera, Vec3f ray) const {
        const float x = slopeX * camera.fx, y = slopeY * camera.fy;
        return -normalized(Vec3f{x, y, inverseDepth - x * ray.x - y * ray.y});
    }
    static MAQUETTE_HD Plane through(const Pinhole& camera, Vec3f ray, float inverseDepth, Vec3f normal) {
        const float scale = inverseDepth / minOf(dot(normal, ray), -0.05f);
        return {inverseDepth, normal.x * scale / camera.fx, normal.y * scale / camera.fy};
    }
};

inline constexpr float kUnmeasuredPx = 100;

/// The state of one pixel while it is being matched.
struct alignas(8) Estimate {
    Plane plane;  ///< Its inverse depth is 0 where the photo is masked.
    float cost = 1;
    float spreadPx = kUnmeasuredPx;
    unsigned views = 0;  ///< One bit for each source photo that matches best.
};

}  // namespace maquette::stereo
