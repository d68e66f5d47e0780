#pragma once

#include "core/icp/depth_pyramid.h"
#include "core/icp/motion_system.h"

// What projective ICP does with one pixel. It has no branches: a test gives 1 or 0, and weights are products
// of those. So the same code runs on a float in a CUDA thread and on a vector of eight on the CPU.
namespace maquette::icp {

inline constexpr int kGreyErrorSlot = kFirstFreeSlot;  ///< The weighted sum of the colour residuals.
inline constexpr int kGreyWeightSlot = kFirstFreeSlot + 1;

MAQUETTE_HD float isBelow(float a, float b) {
    return a < b ? 1.0f : 0.0f;
}
MAQUETTE_HD float atLeast(float value, float least) {
    return value > least ? value : least;
}
/// The pixel that holds a position, or the nearest one.
MAQUETTE_HD float pixelOf(float position, float last) {
    return float(int(minOf(atLeast(position, 0), last)));
}

/// One level of both pyramids, and how its pairs are judged.
struct PairRules {
    LevelView source, target;
    float maxDistanceSquared = 0;
    float minCosine = 0;
    float softness = 1;     ///< Residuals beyond this many deviations fade.
    float colorWeight = 0;  ///< One over the squared deviation of a grey value.
};

template <class T>
struct Pair {
    Vec3<T> point, partner;  ///< In the target's frame, like `normal`.
    Vec3<T> normal;          ///< The source's.
    Texel<T> target;
    T inverseZ;
    T residual;      ///< From the partner's plane.
    T greyResidual;  ///< The target's grey less the source's.
    T landed, near, parallel;
};

template <class T>
MAQUETTE_HD Vec3<T> vertexOf(const Pinhole& camera, T x, T y, T depth) {
    return {(x + (0.5f - camera.cx)) * (1 / camera.fx) * depth,
            (y + (0.5f - camera.cy)) * (1 / camera.fy) * depth, depth};
}

/// `fetch(level, x, y)` gives the texels at whole-numbered positions.
template <class T, class Fetch>
MAQUETTE_HD Pair<T> pairUp(const PairRules& rules, const Rigid3<T>& targetFromSource, T x, T y,
                           const Texel<T>& source, const Fetch& fetch) {
    constexpr float kNearestM = 1e-3f;
    const Pinhole& camera = rules.target.camera;
    const Vec3<T> point = targetFromSource * vertexOf(rules.source.camera, x, y, source.depth);
    const T inverseZ = 1 / atLeast(point.z, kNearestM);
    const T u = camera.fx * point.x * inverseZ + camera.cx, v = camera.fy * point.y * inverseZ + camera.cy;
    const T column = pixelOf(u, float(camera.width - 1)), row = pixelOf(v, float(camera.height - 1));
    const Texel<T> target = fetch(rules.target, column, row);
    const Vec3<T> partner = vertexOf(camera, column, row, target.depth);
    const Vec3<T> normal = targetFromSource.rotation * source.normal;
    const T landed = isBelow(0, source.depth * target.depth) * isBelow(kNearestM, point.z);
    return {point,
            partner,
            normal,
            target,
            inverseZ,
            dot(point - partner, target.normal),
            target.grey + dot(target.slope, Vec2<T>{u - column - 0.5f, v - row - 0.5f}) - source.grey,
            landed,
            landed * isBelow(squaredNorm(point - partner), rules.maxDistanceSquared),
            isBelow(rules.minCosine, dot(normal, target.normal))};
}

/// How the grey that a pair's point lands on changes as the point moves.
template <class T>
MAQUETTE_HD Vec3<T> greyGradient(const Pinhole& camera, const Pair<T>& pair, Vec2<T> slope) {
    const T x = slope.x * camera.fx * pair.inverseZ, y = slope.y * camera.fy * pair.inverseZ;
    return {x, y, -(x * pair.point.x + y * pair.point.y) * pair.inverseZ};
}

/// Adds the distance from the plane and the difference in grey, both with Cauchy's weights. `brightness` is
/// how much brighter the target's exposure is.
template <class T, class Sum>
MAQUETTE_HD void addPair(Sum& sums, const PairRules& rules, const Pair<T>& pair, T sourceHasColor,
                         float brightness) {
    const T inlier = pair.near * pair.parallel, squared = pair.residual * pair.residual;
    const T noise = depthNoise(pair.point.z);
    const float fading = 1 / square(rules.softness);
    addResidual(sums, pair.point, pair.target.normal, pair.residual,
                inlier / (noise * noise + fading * squared));
    sums[kSquaredErrorSlot] += inlier * squared;
    sums[kInlierSlot] += inlier;
    if (rules.colorWeight <= 0) return;

    constexpr float kGreySoftness = 4;
    const T error = pair.greyResidual - brightness;
    const T weight = pair.near * sourceHasColor * pair.target.hasColor * rules.colorWeight /
                     (1 + fading / square(kGreySoftness) * error * error);
    addResidual(sums, pair.point, greyGradient(rules.target.camera, pair, pair.target.slope), error, weight);
    sums[kGreyErrorSlot] += weight * error;
    sums[kGreyWeightSlot] += weight;
}

struct FetchTexel {
    MAQUETTE_HD Texel<float> operator()(const LevelView& level, float x, float y) const {
        return level(int(x), int(y));
    }
};

}  // namespace maquette::icp
