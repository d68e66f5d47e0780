#pragma once

#include <functional>

#include "core/base/mat.h"

namespace maquette {

/// A mapping of the second degree. Between a Cartesian frame and a map projection it follows the earth's
/// curve and the map's scale to about a millimetre over ten kilometres.
template <class T>
struct SheetWarp {
    Vec3<T> from, to;  ///< The place about which it is developed, and its image.
    Mat3<T> linear = Mat3<T>::identity();
    Mat3<T> squares, products;  ///< Their columns go with xx, yy, zz and with yz, zx, xy.

    friend MAQUETTE_HD Vec3<T> operator*(const SheetWarp& warp, Vec3<T> point) {
        const Vec3<T> p = point - warp.from;
        return warp.to + (warp.linear * p + warp.squares * Vec3<T>{p.x * p.x, p.y * p.y, p.z * p.z} +
                          warp.products * Vec3<T>{p.y * p.z, p.z * p.x, p.x * p.y});
    }
    template <class U>
    [[nodiscard]] SheetWarp<U> as() const {
        return {from.template as<U>(), to.template as<U>(), linear.template as<U>(), squares.template as<U>(),
                products.template as<U>()};
    }
};

/// The warp that agrees with a smooth mapping within `radius` of `centre`.
[[nodiscard]] SheetWarp<double> warpLike(const std::function<Vec3d(Vec3d)>& mapping, Vec3d centre,
                                         double radius);
[[nodiscard]] SheetWarp<double> inverseOf(const SheetWarp<double>& warp);

}  // namespace maquette
