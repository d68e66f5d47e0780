#pragma once

#include <optional>
#include <vector>

#include "core/base/rigid.h"

namespace maquette::sfm {

/// One spot in two photos, as plane points.
struct PlanePair {
    Vec2d first, second;
};

[[nodiscard]] inline Mat3d essentialOf(const Rigid3d& secondFromFirst) {
    return crossMatrix(secondFromFirst.translation) * secondFromFirst.rotation;
}

/// To first order, how far the two points must move to satisfy the epipolar constraint; with a sign.
[[nodiscard]] inline double sampsonError(const Mat3d& essential, const PlanePair& points) {
    const Vec3d inSecond = essential * homogeneous(points.first);
    const Vec3d inFirst = transposedTimes(essential, homogeneous(points.second));
    const double slope = square(inSecond.x) + square(inSecond.y) + square(inFirst.x) + square(inFirst.y);
    return dot(homogeneous(points.second), inSecond) / std::sqrt(slope + 1e-300);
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
[[nodiscard]] inline std::optional<Vec3d> midpoint(const Rigid3d& secondFromFirst, const PlanePair& points) {
    return midpoint({}, normalized(homogeneous(points.first)), secondFromFirst.centre(),
                    normalized(transposedTimes(secondFromFirst.rotation, homogeneous(points.second))));
}

/// The rotation that best maps the first rays onto the second.
[[nodiscard]] Mat3d bestTurn(const std::vector<PlanePair>& matches);

struct RelativePose {
    Rigid3d secondFromFirst;  ///< The baseline has length 1.
    double score = 0;         ///< The share of matches that fit and lie ahead, each less its error.
    double medianAngle = 0;   ///< Between the two rays of those matches.
};

/// The poses that explain matches with few outliers among them, best first. A flat scene has two, and so has
/// a long lens. They are the minima reached from `hint` and from baselines in all directions, so unlike a
/// decomposed matrix they hold for whatever lenses gave the plane points. `maxError` is in plane units.
[[nodiscard]] std::vector<RelativePose> relativePoses(const std::vector<PlanePair>& matches,
                                                      const Rigid3d& hint, double maxError);

}  // namespace maquette::sfm
