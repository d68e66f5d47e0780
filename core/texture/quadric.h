#pragma once

#include "core/base/vec.h"

namespace maquette::texture {

/// A sum of squared distances, x'Ax + 2b'x + c. Its x is relative to one vertex, so that floats hold it well.
struct Quadric {
    float xx = 0, xy = 0, xz = 0, yy = 0, yz = 0, zz = 0;
    Vec3f b;
    float c = 0;

    /// Adds the plane through the origin with this normal.
    MAQUETTE_HD void addPlane(Vec3f normal, float weight) {
        const Vec3f n = normal * weight;
        *this = *this + Quadric{n.x * normal.x,
                                n.x * normal.y,
                                n.x * normal.z,
                                n.y * normal.y,
                                n.y * normal.z,
                                n.z * normal.z,
                                {},
                                0};
    }
    /// Adds the distance to the origin itself.
    MAQUETTE_HD void addPoint(float weight) {
        *this = *this + Quadric{weight, 0, 0, weight, 0, weight, {}, 0};
    }

    MAQUETTE_HD Vec3f times(Vec3f x) const {
        return {xx * x.x + xy * x.y + xz * x.z, xy * x.x + yy * x.y + yz * x.z,
                xz * x.x + yz * x.y + zz * x.z};
    }
    MAQUETTE_HD float at(Vec3f x) const { return dot(x, times(x) + b * 2) + c; }
    /// The same function, with its origin moved to `x`.
    MAQUETTE_HD Quadric around(Vec3f x) const { return {xx, xy, xz, yy, yz, zz, times(x) + b, at(x)}; }

    /// By an LDL' factorisation. Requires that a point was added.
    MAQUETTE_HD Vec3f minimum() const {
        const float yx = xy / xx, zx = xz / xx, second = yy - yx * xy;
        const float zy = (yz - zx * xy) / second, third = zz - zx * xz - zy * zy * second;
        const float u = b.y - yx * b.x, z = -(b.z - zx * b.x - zy * u) / third, y = -u / second - zy * z;
        return {-b.x / xx - yx * y - zx * z, y, z};
    }

    friend MAQUETTE_HD Quadric operator+(const Quadric& p, const Quadric& q) {
        return {p.xx + q.xx, p.xy + q.xy, p.xz + q.xz, p.yy + q.yy,
                p.yz + q.yz, p.zz + q.zz, p.b + q.b,   p.c + q.c};
    }
};

}  // namespace maquette::texture
