#pragma once

#include <optional>
#include <vector>

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette::sfm {

/// What a pixel sees: a point of the plane z = 1 or, through a wide lens, of the unit sphere. Either way a
/// step of a pixel moves it by about one over the focal length; that is the unit of errors here.
struct Ray {
    Vec3d along{0, 0, 1};
    bool isWide = false;

    static Ray onPlane(Vec2d point) { return {homogeneous(point)}; }
    static Ray of(const Lensd& lens, Vec2f pixel) {
        return lens.isWide() ? Ray{lens.bearing(pixel.as<double>()), true}
                             : onPlane(lens.unproject(pixel.as<double>()));
    }
    /// Of its product with `normal`, as the pixel moves.
    [[nodiscard]] double squaredSlope(Vec3d normal) const {
        return isWide ? squaredNorm(cross(normal, along)) : square(normal.x) + square(normal.y);
    }
};

/// One spot in two photos.
struct RayPair {
    Ray first, second;
};

[[nodiscard]] inline Mat3d essentialOf(const Rigid3d& secondFromFirst) {
    return crossMatrix(secondFromFirst.translation) * secondFromFirst.rotation;
}

/// To first order, how far the two points must move to satisfy the epipolar constraint; with a sign.
[[nodiscard]] inline double sampsonError(const Mat3d& essential, const RayPair& points) {
    const Vec3d inSecond = essential * points.first.along;
    const Vec3d inFirst = transposedTimes(essential, points.second.along);
    const double slope = points.second.squaredSlope(inSecond) + points.first.squaredSlope(inFirst);
    return dot(points.second.along, inSecond) / std::sqrt(slope + 1e-300);
}

[[nodiscard]] inline double sampsonErrorPx(const Mat3d& fundamental, Vec2f first, Vec2f second) {
    return sampsonError(fundamental, {Ray::onPlane(first.as<double>()), Ray::onPlane(second.as<double>())});
}

/// Halfway between two rays where they come closest, if that is ahead on both. Directions have length 1.
[[nodiscard]] inline std::optional<Vec3d> midpoint(Vec3d originA, Vec3d a, Vec3d originB, Vec3d b) {
    const Vec3d baseline = originB - originA;
    const double cosine = dot(a, b), squaredSine = 1 - cosine * cosine;
    if (squaredSine < 1e-12) return std::nullopt;
    const double alongA = (dot(baseline, a) - cosine * dot(baseline, b)) / squaredSine;
    const double alongB = (cosine * dot(baseline, a) - dot(baseline, b)) / squaredSine;
    if (!(alongA > 0 && alongB > 0)) return std::nullopt;
    return (originA + a * alongA + originB + b * alongB) * 0.5;
}

/// In the first camera's frame.
[[nodiscard]] inline std::optional<Vec3d> midpoint(const Rigid3d& secondFromFirst, const RayPair& points) {
    return midpoint({}, normalized(points.first.along), secondFromFirst.centre(),
                    normalized(transposedTimes(secondFromFirst.rotation, points.second.along)));
}

/// The rotation that best maps the first rays onto the second.
[[nodiscard]] Mat3d bestTurn(const std::vector<RayPair>& matches);

struct RelativePose {
    Rigid3d secondFromFirst;  ///< The baseline has length 1.
    double score = 0;         ///< The share of matches that fit and lie ahead, each less its error.
    double medianAngle = 0;   ///< Between the two rays of those matches.
};

/// The poses that explain matches with few outliers among them, best first. A flat scene has two, and so has
/// a long lens. They are the minima reached from `hint` and from baselines in all directions, so unlike a
/// decomposed matrix they hold for whatever lenses gave the rays.
[[nodiscard]] std::vector<RelativePose> relativePoses(const std::vector<RayPair>& matches,
                                                      const Rigid3d& hint, double maxError);

}  // namespace maquette::sfm
