#pragma once

#include "core/base/depth_map.h"

// What the depth maps say about a point. Each group of points that are close in a spatial order asks only a
// few of the maps that look its way, so that a long recording costs no more than a short one.
namespace maquette::surface {

inline constexpr int kGroupPoints = 128;
inline constexpr int kGroupViews = 16;

/// Numbers of depth maps.
struct Sightings {
    int agreeing = 0;  ///< They measured the point.
    int through = 0;   ///< They measured something well behind it, or saw the sky.
    int blank = 0;     ///< They face it, and measured nothing there.

    /// Stereo often misses a thin part, so a map that found the point outweighs two that did not.
    MAQUETTE_HD bool inFreeSpace() const { return through >= 2 && through > 2 * agreeing; }
    MAQUETTE_HD bool seen() const { return agreeing + blank >= 2; }
};

struct Witnesses {
    Span<const DepthView> views;
    Span<const int> chosen;  ///< `kGroupViews` for each group, ended early by -1.
    int groupPoints = kGroupPoints;

    /// `slack` is how far the point may lie from the surface that it stands for.
    MAQUETTE_HD Sightings ask(int rank, Vec3f point, Vec3f normal, float slack) const {
        constexpr float kDepthTolerance = 0.01f, kMinFacing = 0.2f;
        Sightings sightings;
        for (int k = 0; k < kGroupViews && !views.empty(); ++k) {
            const int index = chosen[rank / groupPoints * kGroupViews + k];
            if (index < 0) break;
            const DepthView& view = views[index];
            const Vec3f p = view.cameraFromWorld * point;
            if (p.z <= 0) continue;
            const Vec2f pixel = view.camera.project(p);
            if (!view.camera.contains(pixel)) continue;
            const int x = int(pixel.x), y = int(pixel.y);
            const float depth = view.depth.clamped(x, y), tolerance = slack + kDepthTolerance * p.z;
            if (depth < 0)
                sightings.through += isSkyAround(view.depth, x, y);
            else if (depth == 0)
                sightings.blank += dot(view.cameraFromWorld.rotation * normal, p) < -kMinFacing * norm(p);
            else if (depth < p.z + tolerance)
                sightings.agreeing += depth > p.z - tolerance;
            else
                sightings.through += nearestAround(view.depth, x, y) > p.z + tolerance;
        }
        return sightings;
    }

private:
    static MAQUETTE_HD bool isSkyAround(const ImageView<const float>& depth, int x, int y) {
        return maxOf(depth.clamped(x - 1, y), depth.clamped(x + 1, y)) < 0 && depth.clamped(x, y + 1) < 0 &&
               depth.clamped(x, y - 1) < 0;
    }
    /// A ray that grazes a surface, or passes its outline, proves nothing.
    static MAQUETTE_HD float nearestAround(const ImageView<const float>& depth, int x, int y) {
        return minOf(minOf(depth.clamped(x - 1, y - 1), depth.clamped(x + 1, y - 1)),
                     minOf(depth.clamped(x - 1, y + 1), depth.clamped(x + 1, y + 1)));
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
