#pragma once

#include "core/stereo/stereo_map.h"

namespace maquette::stereo {

/// What another depth map says about a point of the reference.
struct Verdict {
    enum Kind { Outside, Silent, Agrees, SeesThrough };

    Kind kind = Outside;
    int x = 0, y = 0;    ///< The other map's pixel.
    float depth = 0;     ///< Where its surface crosses the reference's ray, as a depth of the reference.
    float area = 0;      ///< Of the surface that its pixel covers.
    Vec3f normal;        ///< In the reference's frame.
    PixelDetail detail;  ///< Of its pixel, also if it sees through.
};

/// When two depths agree.
struct Tolerance {
    float parallaxPx = 0;
    float leastCosine = 0.6f;  ///< Between their normals.
    bool coarse = false;       ///< Whether the other map's coarse depths, its guesses too, have a say.
    float mostShare = 1;       ///< Of the depth, whatever the parallax.
};

/// The area of the surface that a pixel covers.
MAQUETTE_HD float pixelArea(const Pinhole& camera, Vec3f ray, float depth, Vec3f normal) {
    return square(depth) / (camera.fx * camera.fy * maxOf(-dot(normal, ray), 0.05f));
}

/// A depth map that overlaps the reference.
struct Overlap {
    Pinhole camera;
    float referenceFocal = 0;
    Rigid3f otherFromReference;
    const float* depths = nullptr;
    const PixelDetail* details = nullptr;

    Overlap() = default;
    Overlap(const StereoMap& reference, const StereoMap& other)
        : camera(other.camera),
          referenceFocal(reference.camera.fx),
          otherFromReference(
              (other.cameraFromWorld.as<double>() * inverse(reference.cameraFromWorld.as<double>()))
                  .as<float>()),
          depths(other.depth.view().data),
          details(other.details.view().data) {}

    /// The sine of the angle between the two photos at a point.
    MAQUETTE_HD float angleAt(Vec3f point) const {
        const Vec3f along = otherFromReference.rotation * point;
        return norm(cross(normalized(along), normalized(along + otherFromReference.translation)));
    }

    /// Photos taken close together would agree on anything, so their angle is taken to be wider.
    MAQUETTE_HD Verdict judge(Vec3f point, Vec3f normal, const Tolerance& tolerance) const {
        constexpr float kNarrowestAngle = radians(2.0f), kClearGapPx = 10;
        const Vec3f along = otherFromReference.rotation * point,
                    seen = along + otherFromReference.translation;
        if (!(seen.z > 0)) return {};
        const Vec2f pixel = camera.project(seen);
        if (!camera.contains(pixel)) return {};
        const int x = int(pixel.x), y = int(pixel.y);
        const float depth = depths[y * camera.width + x];
        const PixelDetail detail = details[y * camera.width + x];
        if (depth <= 0 || !(detail.measured() || tolerance.coarse)) return {Verdict::Silent};

        const Vec3f ray = camera.ray(x, y), ownNormal = otherFromReference.rotation * normal;
        const Vec3f otherNormal = detail.normal();
        // The share of its depth by which the point must move to reach the other pixel's surface.
        const float move =
            dot(ownNormal, ray * depth - seen) / minOf(dot(ownNormal, along), -0.05f * point.z);
        const float pixelsPerUnit =
            minOf(camera.fx / seen.z, referenceFocal / point.z);  // In the coarser photo.
        const float parallax = norm(Vec2f{along.x - ray.x * along.z, along.y - ray.y * along.z});
        const float errorPx = std::abs(move) * maxOf(parallax, kNarrowestAngle * point.z) * pixelsPerUnit;
        const float beyondPx = (depth - seen.z) * pixelsPerUnit;
        if (errorPx > tolerance.parallaxPx || std::abs(move) > tolerance.mostShare ||
            std::abs(beyondPx) * kNarrowestAngle > tolerance.parallaxPx)
            return {.kind = beyondPx > kClearGapPx ? Verdict::SeesThrough : Verdict::Silent,
                    .detail = detail};
        if (dot(ownNormal, otherNormal) < tolerance.leastCosine) return {Verdict::Silent};
        return {Verdict::Agrees,
                x,
                y,
                point.z * (1 + move),
                pixelArea(camera, ray, depth, otherNormal),
                transposedTimes(otherFromReference.rotation, otherNormal),
                detail};
    }
};

}  // namespace maquette::stereo
