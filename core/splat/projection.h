#pragma once

#include "core/splat/scene.h"
#include "core/splat/sprite.h"

namespace maquette::splat {

/// The variance of the filter against aliasing, in square pixels; the one that viewers of splat files use.
inline constexpr float kPixelVariance = 0.3f;

MAQUETTE_HD Vec3f timesEach(Vec3f a, Vec3f b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

MAQUETTE_HD float largestOf(Vec3f a) {
    return maxOf(a.x, maxOf(a.y, a.z));
}

/// The loss's derivatives by a splat's fields. `turn` is by a small rotation about the splat's own axes.
struct SplatGradient {
    Vec3f position, logScale, turn;
    float logit = 0;
};

/// A splat through a camera's projection, taken as linear about its centre.
struct Projection {
    Vec3f inCamera, scale;
    Mat3f cameraFromSplat;
    Vec2f slope;           ///< Of the ray at which the projection is made linear.
    Vec3f rowX, rowY;      ///< Pixels for a unit along each of the camera's axes.
    Vec3f alongX, alongY;  ///< Pixels for a standard deviation along each of the splat's.
    float varianceX = 0, varianceY = 0, covariance = 0;  ///< With the filter.
    float sharpArea = 0, area = 0;  ///< The covariance's determinant without and with the filter.

    /// Requires the splat to lie in front of the camera.
    MAQUETTE_HD Projection(const Splat& one, const SplatCamera& camera)
        : inCamera(camera.cameraFromWorld * one.position),
          scale{std::exp(one.logScale.x), std::exp(one.logScale.y), std::exp(one.logScale.z)},
          cameraFromSplat(camera.cameraFromWorld.rotation * rotationFromQuaternion(one.rotation)) {
        // Far outside the frame a linear projection would stretch a splat across it.
        constexpr float kMargin = 0.15f;
        const Pinhole& lens = camera.pinhole;
        const Vec2f size{float(lens.width), float(lens.height)};
        const Vec3f first = lens.ray(size * -kMargin), last = lens.ray(size * (1 + kMargin));
        const float nearness = 1 / inCamera.z;
        slope = {clampTo(inCamera.x * nearness, first.x, last.x),
                 clampTo(inCamera.y * nearness, first.y, last.y)};
        rowX = Vec3f{1, 0, -slope.x} * (lens.fx * nearness);
        rowY = Vec3f{0, 1, -slope.y} * (lens.fy * nearness);
        alongX = timesEach(transposedTimes(cameraFromSplat, rowX), scale);
        alongY = timesEach(transposedTimes(cameraFromSplat, rowY), scale);
        varianceX = squaredNorm(alongX) + kPixelVariance;
        varianceY = squaredNorm(alongY) + kPixelVariance;
        covariance = dot(alongX, alongY);
        sharpArea = squaredNorm(cross(alongX, alongY));  // Unlike the usual difference, it cannot cancel.
        area = sharpArea + kPixelVariance * (varianceX + varianceY - kPixelVariance);
    }

    /// Without its colour. The filter spreads a splat, and thins it by as much. False if it is too faint.
    MAQUETTE_HD bool toSprite(const Splat& one, const Pinhole& lens, Sprite& sprite) const {
        sprite.peak = std::log2(one.opacity() * std::sqrt(sharpArea / area));
        if (!(sprite.peak > kLog2Faintest)) return false;
        const float deviations = (sprite.peak - kLog2Faintest) * (2 / kLog2E), factor = kLog2E / area;
        sprite.centre = lens.project(inCamera);
        sprite.reach = {std::sqrt(deviations * varianceX), std::sqrt(deviations * varianceY)};
        sprite.xx = -0.5f * factor * varianceY;
        sprite.xy = factor * covariance;
        sprite.yy = -0.5f * factor * varianceX;
        sprite.depth = inCamera.z;
        return true;
    }

    /// It leaves out that a splat which moves is seen from another direction, and so in another colour.
    MAQUETTE_HD SplatGradient gradient(const Splat& one, const SplatCamera& camera,
                                       const SpriteSums& sums) const {
        const Vec2f inverseX = Vec2f{varianceY, -covariance} / area,
                    inverseY = Vec2f{-covariance, varianceX} / area;
        const float g = sums[kG];
        const auto secondMoment = [&](Vec2f a, Vec2f b) {
            return a.x * b.x * sums[kGxx] + (a.x * b.y + a.y * b.x) * sums[kGxy] + a.y * b.y * sums[kGyy];
        };
        // Twice the derivatives by the covariance.
        const float byXx = secondMoment(inverseX, inverseX) - g * inverseX.x,
                    byXy = secondMoment(inverseX, inverseY) - g * inverseX.y,
                    byYy = secondMoment(inverseY, inverseY) - g * inverseY.y;
        const Vec3f normal = cross(alongX, alongY) * (g / sharpArea);
        const Vec3f byAlongX = alongX * byXx + alongY * byXy + cross(alongY, normal),
                    byAlongY = alongX * byXy + alongY * byYy + cross(normal, alongX);

        const Vec3f byRowX = cameraFromSplat * timesEach(byAlongX, scale),
                    byRowY = cameraFromSplat * timesEach(byAlongY, scale);
        const Vec2f pull{sums[kGx], sums[kGy]}, ray{inCamera.x / inCamera.z, inCamera.y / inCamera.z};
        constexpr float kRounding = 1e-4f;
        const auto ifFree = [](float held, float free, float value) {
            return std::abs(held - free) < kRounding ? value : 0.0f;
        };
        const Vec2f byRay{
            camera.pinhole.fx * dot(inverseX, pull) - ifFree(slope.x, ray.x, rowX.x * byRowX.z),
            camera.pinhole.fy * dot(inverseY, pull) - ifFree(slope.y, ray.y, rowY.y * byRowY.z)};
        const Vec3f byPosition =
            Vec3f{byRay.x, byRay.y, -dot(byRay, ray) - dot(byRowX, rowX) - dot(byRowY, rowY)} / inCamera.z;
        return {transposedTimes(camera.cameraFromWorld.rotation, byPosition),
                timesEach(byAlongX, alongX) + timesEach(byAlongY, alongY),
                transposedTimes(cameraFromSplat, cross(byRowX, rowX) + cross(byRowY, rowY)),
                g * (1 - one.opacity())};
    }
};

/// The rotation after a small turn about the splat's own axes.
MAQUETTE_HD Vec4f turnedBy(Vec4f rotation, Vec3f turn) {
    const Vec3f half = turn * 0.5f, axis = rotation.xyz() + half * rotation.w + cross(rotation.xyz(), half);
    const float w = rotation.w - dot(rotation.xyz(), half), unit = 1 / std::sqrt(squaredNorm(axis) + w * w);
    return {axis.x * unit, axis.y * unit, axis.z * unit, w * unit};
}

}  // namespace maquette::splat
