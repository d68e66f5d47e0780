#pragma once

#include <bit>

#include "core/base/atomic.h"
#include "core/raster/raster.h"

namespace maquette::raster {

/// Vertices snap to a grid of 1/256 pixel, on which the test against an edge is exact.
inline constexpr int kSubpixelBits = 8;
/// Within this many pixels of the image's corner, products of snapped coordinates fit 64 bits.
inline constexpr float kSnapRangePx = 1 << 20;
/// A face whose box has more pixels is shared among threads, each of which takes one row in `kBands`.
inline constexpr int kSmallFacePixels = 128;
inline constexpr int kBands = 8;
inline constexpr Atomic64 kEmpty = ~Atomic64{0};

/// The centre of pixel (0, 0) is at (0, 0).
template <class Real>
struct alignas(maxOf<std::size_t>(16, alignof(Real))) ScreenVertexOf {
    IntOf<Real> x = 0, y = 0;
    Real inverseZ = 0;      ///< 0 if the vertex is behind the camera or out of the grid's range.
    IntOf<Real> sides = 0;  ///< A bit for each plane of the viewing volume that it lies outside.
};
using ScreenVertex = ScreenVertexOf<float>;

/// Pixels from `low` to `high`, both included.
template <class Int>
struct PixelBoxOf {
    Vec2<Int> low, high;
};
using PixelBox = PixelBoxOf<int>;

/// Keeps the nearest face of each pixel. Positive floats sort as their bits do.
struct DepthBuffer {
    ImageView<Atomic64> cells;

    MAQUETTE_HD void offer(int x, int y, float z, int face) const {
        fetchMin(cells(x, y), Atomic64{std::bit_cast<unsigned>(z)} << 32 | unsigned(face));
    }
};

template <class Real>
struct ScreenFaceOf {
    ScreenVertexOf<Real> a, b, c;

    MAQUETTE_HD MaskOf<Real> outside() const { return (a.sides & b.sides & c.sides) != 0; }
    MAQUETTE_HD MaskOf<Real> snapped() const { return a.inverseZ > 0 && b.inverseZ > 0 && c.inverseZ > 0; }
    /// Requires `snapped()`.
    MAQUETTE_HD PixelBoxOf<IntOf<Real>> box(int width, int height) const {
        constexpr int kRoundUp = (1 << kSubpixelBits) - 1;
        return {{maxOf((minOf(minOf(a.x, b.x), c.x) + kRoundUp) >> kSubpixelBits, 0),
                 maxOf((minOf(minOf(a.y, b.y), c.y) + kRoundUp) >> kSubpixelBits, 0)},
                {minOf(maxOf(maxOf(a.x, b.x), c.x) >> kSubpixelBits, width - 1),
                 minOf(maxOf(maxOf(a.y, b.y), c.y) >> kSubpixelBits, height - 1)}};
    }
    /// Twice the signed area that the edge from `p` to `q` spans with a pixel's centre.
    static MAQUETTE_HD long long spanned(const ScreenVertex& p, const ScreenVertex& q, int x, int y) {
        const int u = x << kSubpixelBits, v = y << kSubpixelBits;
        return static_cast<long long>(p.x - u) * (q.y - v) - static_cast<long long>(p.y - v) * (q.x - u);
    }
    /// Tries every `stride`th pixel of the box. Requires `snapped()`.
    template <class Target>
    MAQUETTE_HD void draw(const Target& target, int face, const PixelBox& pixels, Vec2i stride) const {
        const long long whole = spanned(a, b, 0, 0) + spanned(b, c, 0, 0) + spanned(c, a, 0, 0);
        if (whole == 0) return;
        const long long sign = whole < 0 ? -1 : 1;
        for (int y = pixels.low.y; y <= pixels.high.y; y += stride.y) {
            for (int x = pixels.low.x; x <= pixels.high.x; x += stride.x) {
                const long long first = spanned(b, c, x, y) * sign, second = spanned(c, a, x, y) * sign;
                const long long third = whole * sign - first - second;
                if ((first | second | third) < 0) continue;
                const float sum =
                    float(first) * a.inverseZ + float(second) * b.inverseZ + float(third) * c.inverseZ;
                target.offer(x, y, float(whole * sign) / sum, face);
            }
        }
    }
};
using ScreenFace = ScreenFaceOf<float>;

/// A face that reaches behind the camera has no box, so the ray of every `stride`th of the `pixels` is tried
/// against it. The corners are in the camera's frame.
template <class Target>
MAQUETTE_HD void traceFace(const Target& target, int face, Vec3f a, Vec3f b, Vec3f c, const Pinhole& camera,
                           const PixelBox& pixels, Vec2i stride) {
    const Vec3f normal = cross(b - a, c - a);
    const float offset = dot(normal, a), sign = offset < 0 ? -1.0f : 1.0f;
    const Vec3f sides[] = {normalized(cross(a, b - a)) * sign, normalized(cross(b, c - b)) * sign,
                           normalized(cross(c, a - c)) * sign};
    const float slack = -1 / (camera.fx * (1 << kSubpixelBits));  // Meets a neighbour's snapped edge.
    for (int y = pixels.low.y; y <= pixels.high.y; y += stride.y) {
        for (int x = pixels.low.x; x <= pixels.high.x; x += stride.x) {
            const Vec3f ray = camera.ray(x, y);
            if (!(dot(sides[0], ray) >= slack && dot(sides[1], ray) >= slack && dot(sides[2], ray) >= slack))
                continue;
            if (const float z = offset / dot(normal, ray); z > 0 && z < 1e30f) target.offer(x, y, z, face);
        }
    }
}

struct ProjectVertices {
    Span<const Vec3f> positions;
    Pinhole camera;
    Rigid3f cameraFromWorld;
    Span<ScreenVertex> vertices;

    MAQUETTE_HD void operator()(int i) const { run(OneElement{i}); }

    template <class Elements, class Real = typename Elements::Real>
    MAQUETTE_HD void run(Elements at) const {
        const Vec3<Real> p = cameraFromWorld.as<Real>() * at.read(positions.data);
        const Real u = camera.fx * p.x + camera.cx * p.z, v = camera.fy * p.y + camera.cy * p.z;
        const IntOf<Real> sides = where(u < 0, 1, 0) | where(u > float(camera.width) * p.z, 2, 0) |
                                  where(v < 0, 4, 0) | where(v > float(camera.height) * p.z, 8, 0) |
                                  where(p.z <= 0, 16, 0);
        const auto inRange = magnitude(u) < kSnapRangePx * p.z && magnitude(v) < kSnapRangePx * p.z;
        const Real inverseZ = where(inRange, 1 / p.z, 0.0f);
        const auto snap = [&](Real scaled) {
            return IntOf<Real>(
                where(inRange, rounded((scaled * inverseZ - 0.5f) * (1 << kSubpixelBits)), 0.0f));
        };
        at.write(vertices.data, {snap(u), snap(v), inverseZ, sides});
    }
};

/// Draws the small faces, and lists the others in no fixed order.
struct DrawSmallFaces {
    Span<const ScreenVertex> vertices;
    Span<const Vec3i> faces;
    DepthBuffer target;
    Span<int> large;  ///< Their number, then their indices.

    MAQUETTE_HD void operator()(int i) const {
        const ScreenFace face{vertices[faces[i].x], vertices[faces[i].y], vertices[faces[i].z]};
        if (face.outside()) return;
        if (face.snapped()) {
            const PixelBox box = face.box(target.cells.width, target.cells.height);
            const Vec2i size = box.high - box.low + Vec2i{1, 1};
            if (size.x <= 0 || size.y <= 0) return;
            if (size.x * size.y <= kSmallFacePixels) return face.draw(target, i, box, {1, 1});
        }
        large[1 + fetchAdd(large[0], 1)] = i;
    }
};

/// Runs over `teams * lanes` threads. A team takes one band of a face at a time, and its lanes the columns.
struct DrawLargeFaces {
    Span<const ScreenVertex> vertices;
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<const int> large;
    Pinhole camera;
    Rigid3f cameraFromWorld;
    int teams, lanes;
    DepthBuffer target;

    MAQUETTE_HD void operator()(int thread) const {
        for (int task = thread / lanes; task < large[0] * kBands; task += teams) {
            const int i = large[1 + task / kBands];
            const Vec2i first{thread % lanes, task % kBands};
            const ScreenFace face{vertices[faces[i].x], vertices[faces[i].y], vertices[faces[i].z]};
            if (face.snapped()) {
                const PixelBox box = face.box(camera.width, camera.height);
                face.draw(target, i, {box.low + first, box.high}, {lanes, kBands});
            } else {
                traceFace(target, i, cameraFromWorld * positions[faces[i].x],
                          cameraFromWorld * positions[faces[i].y], cameraFromWorld * positions[faces[i].z],
                          camera, {first, {camera.width - 1, camera.height - 1}}, {lanes, kBands});
            }
        }
    }
};

struct UnpackPixels {
    Span<const Atomic64> cells;
    Span<float> depths;
    Span<int> faces;

    MAQUETTE_HD void operator()(int i) const {
        const auto bits = unsigned(cells[i] >> 32);
        depths[i] = bits == unsigned(kEmpty) ? 0 : std::bit_cast<float>(bits);
        faces[i] = int(unsigned(cells[i]));
    }
};

struct WeighCorners {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    DepthView depth;
    ImageView<const int> faceMap;
    ImageView<Vec3f> weights;

    MAQUETTE_HD void operator()(int x, int y) const {
        weights(x, y) = {};
        if (faceMap(x, y) < 0) return;
        const Vec3i face = faces[faceMap(x, y)];
        const Vec3f ray = transposedTimes(depth.cameraFromWorld.rotation, depth.camera.ray(x, y));
        const Vec3f point = depth.cameraFromWorld.centre() + ray * depth.depth(x, y);
        // Snapping can give a pixel to a face that its centre just misses.
        const Vec3f inside = highest(
            barycentricAlong(positions[face.x], positions[face.y], positions[face.z], point, ray), {});
        weights(x, y) = inside / (inside.x + inside.y + inside.z);
    }
};

}  // namespace maquette::raster
