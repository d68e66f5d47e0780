#pragma once

#include "core/base/rigid.h"

namespace maquette {

/// A quadratic from one frame to another, for kernels. It follows a map's projection to 0.1 mm within a
/// kilometre of the origin, and to 1 mm within five.
template <class T>
struct MapWarpOf {
    Vec3<T> constant;
    Mat3<T> linear = Mat3<T>::identity();
    Mat3<T> squares;   ///< Times (xx, yy, zz).
    Mat3<T> products;  ///< Times (yz, zx, xy).

    MAQUETTE_HD Vec3<T> operator()(Vec3<T> p) const {
        return linear * p + (constant + squares * Vec3<T>{p.x * p.x, p.y * p.y, p.z * p.z} +
                             products * Vec3<T>{p.y * p.z, p.z * p.x, p.x * p.y});
    }
    /// What becomes of a small step that starts at `p`.
    MAQUETTE_HD Vec3<T> stepAt(Vec3<T> p, Vec3<T> step) const {
        return linear * step + squares * Vec3<T>{p.x * step.x, p.y * step.y, p.z * step.z} * T(2) +
               products * Vec3<T>{p.y * step.z + p.z * step.y, p.z * step.x + p.x * step.z,
                                  p.x * step.y + p.y * step.x};
    }
    template <class U>
    MAQUETTE_HD MapWarpOf<U> as() const {
        return {constant.template as<U>(), linear.template as<U>(), squares.template as<U>(),
                products.template as<U>()};
    }
};

using MapWarp = MapWarpOf<double>;
using MapWarpf = MapWarpOf<float>;

}  // namespace maquette
