#pragma once

#include "core/base/depth_map.h"
#include "core/base/wide.h"

// What the depth maps say about a point. Each group of points that are close in a spatial order asks only a
// few of the maps that look its way, so that a long recording costs no more than a short one.
namespace maquette::surface {

inline constexpr int kGroupPoints = 128;
inline constexpr int kGroupViews = 16;

/// Numbers of depth maps.
template <class Real>
struct SightingsOf {
    IntOf<Real> agreeing = 0;  ///< They measured the point.
    IntOf<Real> through = 0;   ///< They measured something well behind it, or saw the sky.
    IntOf<Real> blank = 0;     ///< They face it, and measured nothing there.

    /// Stereo often misses a thin part, so a map that found the point outweighs two that did not.
    MAQUETTE_HD MaskOf<Real> inFreeSpace() const { return through >= 2 && through > 2 * agreeing; }
    MAQUETTE_HD MaskOf<Real> seen() const { return agreeing + blank >= 2; }
};
using Sightings = SightingsOf<float>;

struct Witnesses {
    Span<const DepthView> views;
    Span<const int> chosen;  ///< `kGroupViews` for each group, ended early by -1.
    int groupPoints = kGroupPoints;

    /// `slack` is how far the point may lie from the surface that it stands for.
    /// All lanes must be of the group of `rank`.
    template <class Real>
    MAQUETTE_HD SightingsOf<Real> ask(int rank, Vec3<Real> point, Vec3<Real> normal,
                                      RealOf<Real> slack) const {
        constexpr float kDepthTolerance = 0.01f, kMinFacing = 0.2f;
        SightingsOf<Real> sightings;
        for (int k = 0; k < kGroupViews && !views.empty(); ++k) {
            const int index = chosen[rank / groupPoints * kGroupViews + k];
            if (index < 0) break;
            const DepthView& view = views[index];
            const Rigid3<Real> pose = view.cameraFromWorld.as<Real>();
            const Vec3<Real> p = pose * point;
            const Vec2<Real> pixel = pixelFor(view.camera, p);
            const auto looks = p.z > 0 && isInFrame(view.camera, pixel);
            if (!anyLane(looks)) continue;
            const IntOf<Real> x(pixel.x), y(pixel.y);
            const Real depth = nearestPixel(view.depth, x, y), tolerance = slack + kDepthTolerance * p.z;
            const auto measured = looks && depth > 0, near = depth < p.z + tolerance;
            if (const auto sky = looks && depth < 0; anyLane(sky))
                sightings.through += oneWhere(sky && isSkyAround(view.depth, x, y));
            if (const auto blank = looks && depth == 0; anyLane(blank))
                sightings.blank += oneWhere(blank && dot(pose.rotation * normal, p) <
                                                         -kMinFacing * squareRoot(squaredNorm(p)));
            sightings.agreeing += oneWhere(measured && near && depth > p.z - tolerance);
            if (const auto behind = measured && !near; anyLane(behind))
                sightings.through += oneWhere(behind && nearestAround(view.depth, x, y) > p.z + tolerance);
        }
        return sightings;
    }

private:
    template <class Int>
    static MAQUETTE_HD MaskOf<Int> isSkyAround(const ImageView<const float>& depth, Int x, Int y) {
        return maxOf(nearestPixel(depth, x - 1, y), nearestPixel(depth, x + 1, y)) < 0 &&
               nearestPixel(depth, x, y + 1) < 0 && nearestPixel(depth, x, y - 1) < 0;
    }
    /// A ray that grazes a surface, or passes its outline, proves nothing.
    template <class Int>
    static MAQUETTE_HD RealOf<Int> nearestAround(const ImageView<const float>& depth, Int x, Int y) {
        return minOf(minOf(nearestPixel(depth, x - 1, y - 1), nearestPixel(depth, x + 1, y - 1)),
                     minOf(nearestPixel(depth, x - 1, y + 1), nearestPixel(depth, x + 1, y + 1)));
    }
};

/// Spreads each group's choice evenly over the maps that have one of its ends in view.
struct ChooseViews {
    Span<const DepthView> views;
    Span<const Vec3f> points;
    Span<const std::uint32_t> order;  ///< Indices of points; empty for all, in their own order.
    int groupPoints;
    Span<int> chosen;

    MAQUETTE_HD Vec3f point(int rank) const {
        return order.empty() ? points[minOf(rank, points.count() - 1)]
                             : points[order[minOf(rank, order.count() - 1)]];
    }
    MAQUETTE_HD bool inView(int view, Vec3f world) const {
        const Vec3f p = views[view].cameraFromWorld * world;
        return p.z > 0 && views[view].camera.contains(views[view].camera.project(p));
    }
    MAQUETTE_HD void operator()(int group) const {
        const Vec3f first = point(group * groupPoints), last = point((group + 1) * groupPoints - 1);
        const bool all = views.count() <= kGroupViews;
        int candidates = 0, taken = 0;
        for (int v = 0; v < views.count(); ++v) candidates += all || inView(v, first) || inView(v, last);
        for (int v = 0, passed = 0; v < views.count() && taken < kGroupViews; ++v) {
            if (!all && !inView(v, first) && !inView(v, last)) continue;
            if (++passed * kGroupViews > taken * candidates) chosen[group * kGroupViews + taken++] = v;
        }
        if (taken < kGroupViews) chosen[group * kGroupViews + taken] = -1;
    }
};

/// For `Witnesses::chosen`.
[[nodiscard]] Buffer<int> chooseViews(Backend& backend, Span<const DepthView> views, Span<const Vec3f> points,
                                      Span<const std::uint32_t> order = {}, int groupPoints = kGroupPoints);

}  // namespace maquette::surface
