#include "core/map/warp.h"

namespace maquette {

SheetWarp<double> warpLike(const std::function<Vec3d(Vec3d)>& mapping, Vec3d centre, double radius) {
    const Mat3d steps = Mat3d::identity() * radius;
    const Vec3d middle = mapping(centre);
    const auto bend = [&](Vec3d step) { return mapping(centre + step) + mapping(centre - step) - middle * 2; };
    Mat3d linear, squares, products;
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3d step = steps.rows[axis], a = steps.rows[(axis + 1) % 3], b = steps.rows[(axis + 2) % 3];
        linear.rows[axis] = (mapping(centre + step) - mapping(centre - step)) / (2 * radius);
        squares.rows[axis] = bend(step) / (2 * square(radius));
        products.rows[axis] = (bend(a + b) - bend(a - b)) / (4 * square(radius));
    }
    return {centre, middle, transposed(linear), transposed(squares), transposed(products)};
}

SheetWarp<double> inverseOf(const SheetWarp<double>& warp) {
    // Undoing the linear part, and then the bend that this leaves, is itself of the second degree.
    const Mat3d back = inverse(warp.linear);
    const auto undo = [&](Vec3d image) {
        const Vec3d first = warp.from + back * (image - warp.to);
        return first - back * (warp * first - image);
    };
    constexpr double kStep = 1000;  // Any length serves; a long one keeps rounding out of the bend.
    return warpLike(undo, warp.to, kStep);
}

}  // namespace maquette
