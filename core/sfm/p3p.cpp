#include "core/sfm/p3p.h"

namespace maquette::sfm {
namespace {

/// Coefficients up to the fourth power, the constant first.
using Quartic = std::array<double, 5>;

Quartic product(const Quartic& a, const Quartic& b) {
    Quartic result{};
    for (int i = 0; i < 5; ++i)
        for (int j = 0; i + j < 5; ++j) result[i + j] += a[i] * b[j];
    return result;
}

double valueAt(const Quartic& p, double x) {
    return p[0] + x * (p[1] + x * (p[2] + x * (p[3] + x * p[4])));
}

/// A polynomial has at most one root between two roots of its derivative.
std::vector<double> rootsBetween(const Quartic& p, int degree, double low, double high) {
    std::vector<double> bounds, roots;
    if (degree > 1) bounds = rootsBetween({p[1], 2 * p[2], 3 * p[3], 4 * p[4], 0}, degree - 1, low, high);
    bounds.push_back(high);
    for (const double bound : bounds) {
        const bool startsBelow = valueAt(p, low) < 0;
        if (startsBelow != (valueAt(p, bound) < 0)) {
            for (double width = (bound - low) / 2; width > 1e-12; width /= 2)
                low += (valueAt(p, low + width) < 0) == startsBelow ? width : 0;
            roots.push_back(low);
        }
        low = bound;
    }
    return roots;
}

/// Its rows are axes fixed to the triangle.
Mat3d axesOf(const std::array<Vec3d, 3>& corners) {
    const Vec3d x = normalized(corners[1] - corners[0]), z = normalized(cross(x, corners[2] - corners[0]));
    return {{x, cross(z, x), z}};
}

}  // namespace

// Grunert's way. With depths s, u·s and v·s, the law of cosines holds for each side of the triangle. Dividing
// by the side from point 0 to point 2 removes s; the difference of the other two gives u as a ratio of
// polynomials in v; and putting that back leaves a quartic in v.
std::vector<Rigid3d> solveP3p(const std::array<Vec3d, 3>& rays, const std::array<Vec3d, 3>& points) {
    const double side02 = squaredNorm(points[0] - points[2]);
    if (!(squaredNorm(cross(points[1] - points[0], points[2] - points[0])) > 1e-10 * square(side02)))
        return {};
    const double ratio12 = squaredNorm(points[1] - points[2]) / side02;
    const double ratio01 = squaredNorm(points[0] - points[1]) / side02;
    const double cos01 = dot(rays[0], rays[1]), cos02 = dot(rays[0], rays[2]), cos12 = dot(rays[1], rays[2]);

    const double difference = ratio12 - ratio01;
    const Quartic span02{1, -2 * cos02, 1},
        numerator{difference + 1, -2 * cos02 * difference, difference - 1};
    const Quartic denominator{2 * cos01, -2 * cos12};
    const Quartic dd = product(denominator, denominator), nn = product(numerator, numerator);
    const Quartic nd = product(numerator, denominator), sdd = product(span02, dd);
    Quartic quartic;
    for (int i = 0; i < 5; ++i) quartic[i] = dd[i] + nn[i] - 2 * cos01 * nd[i] - ratio01 * sdd[i];

    constexpr double kMaxDepthRatio = 256;
    std::vector<Rigid3d> poses;
    for (const double v : rootsBetween(quartic, 4, 1 / kMaxDepthRatio, kMaxDepthRatio)) {
        const double u = valueAt(numerator, v) / valueAt(denominator, v);
        const double depth = std::sqrt(side02 / valueAt(span02, v));
        if (!(u > 0) || !std::isfinite(u * depth)) continue;
        const std::array<Vec3d, 3> inCamera{rays[0] * depth, rays[1] * (u * depth), rays[2] * (v * depth)};
        const Mat3d rotation = transposed(axesOf(inCamera)) * axesOf(points);
        poses.push_back({rotation, inCamera[0] - rotation * points[0]});
    }
    return poses;
}

}  // namespace maquette::sfm
