#pragma once

#include "core/stereo/stereo_map.h"

namespace maquette::stereo {

/// What another depth map says about a point of the reference.
template <class Real>
struct Opinion {
    MaskOf<Real> looks = false;  ///< The point lies in its frame.
    MaskOf<Real> agrees = false, seesThrough = false;
    DetailIn<Real> detail;  ///< Of its pixel, if it agrees or sees through. The rest holds if it agrees.
    IntOf<Real> pixel = 0;  ///< The index in the other map.
    Real depth = 0;         ///< Where its surface crosses the reference's ray, as a depth of the reference.
    Real area = 0;          ///< Of the surface that its pixel covers.
    Vec3<Real> normal;      ///< In the reference's frame.
};

/// When two depths agree.
template <class Real>
struct ToleranceOf {
    Real parallaxPx = 0;
    Real leastCosine = 0.6f;      ///< Between their normals.
    MaskOf<Real> coarse = false;  ///< Whether the other map's coarse depths, its guesses too, have a say.
    Real mostShare = 1;           ///< Of the depth, whatever the parallax.
};
using Tolerance = ToleranceOf<float>;

/// The area of the surface that a pixel covers.
template <class Real>
MAQUETTE_HD Real pixelArea(const Pinhole& camera, Vec3<Real> ray, Real depth, Vec3<Real> normal) {
    constexpr float kLeastFacing = 0.05f;  // Keeps it finite for a surface seen edge on.
    return square(depth) / (camera.fx * camera.fy * maxOf(-dot(normal, ray), kLeastFacing));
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
    template <class Real>
    MAQUETTE_HD Real angleAt(Vec3<Real> point) const {
        const Rigid3<Real> pose = otherFromReference.as<Real>();
        const Vec3<Real> along = pose.rotation * point;
        return squareRoot(squaredNorm(cross(normalized(along), normalized(along + pose.translation))));
    }

    /// Photos taken close together would agree on anything, so their angle is taken to be wider. Only the
    /// lanes that `ask` get an opinion.
    template <class Real, class Bound>
    MAQUETTE_HD Opinion<Real> judge(MaskOf<Real> ask, Vec3<Real> point, Vec3<Real> normal,
                                    const ToleranceOf<Bound>& tolerance) const {
        using Int = IntOf<Real>;
        constexpr float kNarrowestAngle = radians(2.0f);
        constexpr float kClearGapPx = 10;      // In pixel widths; a smaller gap may be noise.
        constexpr float kLeastFacing = 0.05f;  // Keeps the move finite for a surface seen edge on.
        const Rigid3<Real> pose = otherFromReference.as<Real>();
        const Vec3<Real> along = pose.rotation * point, seen = along + pose.translation;
        const Vec2<Real> pixel = pixelFor(camera, seen);
        Opinion<Real> opinion{.looks = ask && seen.z > 0 && isInFrame(camera, pixel)};
        if (!anyLane(opinion.looks)) return opinion;
        const Int x = where(opinion.looks, Int(pixel.x), 0), y = where(opinion.looks, Int(pixel.y), 0);
        opinion.pixel = y * camera.width + x;
        const Real depth = elementAt(depths, opinion.pixel);
        opinion.detail = unpackedDetail(elementAt(details, opinion.pixel));
        const auto speaks = opinion.looks && depth > 0 && (opinion.detail.measured() || tolerance.coarse);
        if (!anyLane(speaks)) return opinion;

        const Vec3<Real> ray = rayAt(camera, x, y), ownNormal = pose.rotation * normal;
        const Vec3<Real> otherNormal = opinion.detail.normal();
        // The share of its depth by which the point must move to reach the other pixel's surface.
        const Real move =
            dot(ownNormal, ray * depth - seen) / minOf(dot(ownNormal, along), -kLeastFacing * point.z);
        const Real pixelsPerUnit =
            minOf(camera.fx / seen.z, referenceFocal / point.z);  // In the coarser photo.
        const Real parallax =
            squareRoot(squaredNorm(Vec2<Real>{along.x - ray.x * along.z, along.y - ray.y * along.z}));
        const Real errorPx = magnitude(move) * maxOf(parallax, kNarrowestAngle * point.z) * pixelsPerUnit;
        const Real beyondPx = (depth - seen.z) * pixelsPerUnit;
        const auto apart = errorPx > tolerance.parallaxPx || magnitude(move) > tolerance.mostShare ||
                           magnitude(beyondPx) * kNarrowestAngle > tolerance.parallaxPx;
        opinion.seesThrough = speaks && apart && beyondPx > kClearGapPx;
        opinion.agrees = speaks && !apart && dot(ownNormal, otherNormal) >= tolerance.leastCosine;
        if (!anyLane(opinion.agrees)) return opinion;
        opinion.depth = point.z * (1 + move);
        opinion.area = pixelArea(camera, ray, depth, otherNormal);
        opinion.normal = transposedTimes(pose.rotation, otherNormal);
        return opinion;
    }
};

}  // namespace maquette::stereo
