#pragma once

#include "core/base/disjoint_sets.h"
#include "core/base/rounding.h"
#include "core/base/sums.h"
#include "core/stereo/options.h"
#include "core/stereo/overlap.h"
#include "core/stereo/texel.h"

namespace maquette::stereo {

/// Keeps the depths that were measured well, that enough other maps confirm, and that few see through.
struct KeepConfirmed {
    StereoView reference;
    Overlap overlaps[kMaxOverlaps];
    int overlapCount = 0;
    int confirmations = 0;
    float maxSpreadPx = 0;
    Tolerance tolerance;
    bool isFine = true;
    ImageView<float> kept;
    ImageView<PixelDetail> keptDetails;
    /// Maps from close by agree by chance, so this share of those that look at a point must.
    static constexpr float kQuorum = 0.25f;
    static constexpr float kCloseBy = 0.3f;  ///< A baseline, as a share of the depth.

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD void run(Pixels at) const {
        auto detail = unpackedDetail(at.read(reference.details));
        const Real depth = at.read(reference.depth);
        const Vec3<Real> point = rayAt<IntOf<Real>>(reference.camera, at.column(), at.y) * depth;
        auto keeps = detail.measured() && detail.spreadPx() <= maxSpreadPx;
        if (anyLane(keeps)) keeps = confirmed(keeps, point, detail.normal());
        if (anyLane(keeps)) detail.setAngle(angleOf(detail.views, point));
        setWhere(!keeps, detail, {});
        at.write(kept, where(keeps, depth, 0.0f));
        at.write(keptDetails, packedDetail(detail));
    }

    /// The root mean square over those sources, which are the first of the overlaps.
    template <class Real>
    MAQUETTE_HD Real angleOf(IntOf<Real> views, Vec3<Real> point) const {
        Real sum = 0, count = 0;
        for (int i = 0; i < minOf(overlapCount, kMaxStereoSources); ++i) {
            const auto used = views == 0 || (views >> i & 1) != 0;
            if (!anyLane(used)) continue;
            setWhere(used, sum, sum + square(overlaps[i].angleAt(point)));
            setWhere(used, count, count + 1);
        }
        return squareRoot(sum / maxOf(count, 1.0f));
    }

    template <class Real>
    MAQUETTE_HD MaskOf<Real> confirmed(MaskOf<Real> asked, Vec3<Real> point, Vec3<Real> normal) const {
        using Int = IntOf<Real>;
        Int looking = 0, closeBy = 0, agreeing = 0, opposing = 0;
        const int ample = maxOf(confirmations + 2, int(kQuorum * float(overlapCount)));
        MaskOf<Real> open = asked;
        for (int i = 0; i < overlapCount; ++i) {
            const Opinion<Real> other = overlaps[i].judge(open, point, normal, tolerance);
            if (!anyLane(other.looks)) continue;
            looking += oneWhere(other.looks);
            closeBy += oneWhere(other.looks && squaredNorm(overlaps[i].otherFromReference.translation) <
                                                   square(kCloseBy * point.z));
            agreeing += oneWhere(other.agrees);
            opposing += oneWhere(other.seesThrough);
            open = open && (agreeing < ample || opposing > 0);
            if (!anyLane(open)) return asked;
        }
        // One map alone confirms a fine depth only where hardly another could.
        const Int fewest = maxOf(where(isFine && looking > 2, 2, 1), confirmations);
        return asked && (!open || agreeing >= maxOf(fewest, Int(kQuorum * Real(closeBy))) + opposing);
    }
};

/// Whether two pixels side by side lie on one surface.
MAQUETTE_HD bool continuous(float depth, float other, float focal) {
    constexpr float kSteepest = 10;  // In pixel widths: a surface seen at 84° from its normal.
    return depth > 0 && std::abs(depth - other) * focal < kSteepest * depth && other > 0;
}

/// Starts each pixel as the child of the one to its left, if they are continuous.
struct StartPatches {
    ImageView<const float> depth;
    float focal;
    DisjointSets forest;
    Span<int> sizes;

    MAQUETTE_HD void operator()(int x, int y) const {
        const int pixel = y * depth.width + x;
        const bool joined = x > 0 && continuous(depth(x, y), depth(x - 1, y), focal);
        forest.parents[pixel] = joined ? pixel - 1 : pixel;
        sizes[pixel] = 0;
    }
};

struct JoinPatches {
    ImageView<const float> depth;
    float focal;
    DisjointSets forest;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (y == 0 || !continuous(depth(x, y), depth(x, y - 1), focal)) return;
        const bool joinedOnTheLeft = x > 0 && continuous(depth(x, y), depth(x - 1, y), focal) &&
                                     continuous(depth(x, y - 1), depth(x - 1, y - 1), focal) &&
                                     continuous(depth(x - 1, y), depth(x - 1, y - 1), focal);
        if (!joinedOnTheLeft) forest.join(y * depth.width + x, (y - 1) * depth.width + x);
    }
};

/// Counts each patch's pixels, but only as far as `enough`: a large patch would serialise its threads.
struct CountPatches {
    Span<const float> depth;
    DisjointSets forest;
    int enough;
    Span<int> sizes;

    MAQUETTE_HD void operator()(int pixel) const {
        if (depth[pixel] <= 0) return;
        int& size = sizes[forest.rootOf(pixel)];
        if (*static_cast<volatile int*>(&size) < enough) fetchAdd(size, 1);
    }
};

struct DropSmallPatches {
    DisjointSets forest;
    Span<const int> sizes;
    int enough;
    Span<float> depth;
    Span<PixelDetail> details;

    MAQUETTE_HD void operator()(int pixel) const {
        if (depth[pixel] <= 0 || sizes[forest.rootOf(pixel)] >= enough) return;
        depth[pixel] = 0;
        details[pixel] = {};
    }
};

/// Counts the pixels with a depth that each pixel of a coarser scale covers.
struct CountFineDepths {
    ImageView<const float> depth;
    int shrink;
    ImageView<std::uint8_t> counts;

    MAQUETTE_HD void operator()(int x, int y) const {
        int count = 0;
        for (int row = y * shrink; row < (y + 1) * shrink; ++row)
            for (int column = x * shrink; column < (x + 1) * shrink; ++column)
                count += depth.clamped(column, row) > 0 ? 1 : 0;
        counts(x, y) = std::uint8_t(minOf(count, 255));
    }
};

/// Leaves a coarser scale's depths only on rough ground, such as trees: where the photo is busy, and yet
/// most of the neighbourhood failed at full size. Elsewhere they would only fatten outlines.
struct KeepRough {
    static constexpr float kRoughFine = 0.25f;  ///< The share with a depth; on a thin part it is a third.
    /// In grey levels, from the next cell, in two thirds of them.
    static constexpr float kRoughContrast = 4;
    ImageView<const Texel> texels;
    ImageView<const std::uint8_t> fineCounts;
    int shrink;
    ImageView<float> depth;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kReach = 3;
        if (depth(x, y) == 0) return;
        int fine = 0, busy = 0;
        for (int row = y - kReach; row <= y + kReach; ++row) {
            for (int column = x - kReach; column <= x + kReach; ++column) {
                fine += fineCounts.clamped(column, row);
                const Texel texel = texels.clamped(column, row);
                busy += maxOf(colorDistance(texel, texels.clamped(column + 1, row)),
                              colorDistance(texel, texels.clamped(column, row + 1))) > kRoughContrast
                            ? 1
                            : 0;
            }
        }
        constexpr int kCells = (2 * kReach + 1) * (2 * kReach + 1);
        if (float(fine) > kRoughFine * float(kCells * shrink * shrink) || 3 * busy < 2 * kCells)
            depth(x, y) = 0;
    }
};

/// Gives the pixels that have no depth that of the coarser scale.
struct AddRough {
    static constexpr float kWidestSpreadPx = 3.5f;  ///< Within what a `PixelDetail` can hold.
    static constexpr float kLeastFacing = 0.2f;     ///< A steeper plane is not followed across the pixels.
    StereoView rough;
    ImageView<const Texel> texels;  ///< At full size.
    int shrink;
    ImageView<float> depth;
    ImageView<PixelDetail> details;
    /// In grey levels. A pixel must differ so much on two sides, or it is the plain background of an outline.
    static constexpr float kRoughPixel = 6;

    MAQUETTE_HD void operator()(int x, int y) const {
        const int column = x / shrink, row = y / shrink;
        if (depth(x, y) != 0 || texels(x, y) == 0 || rough.depth(column, row) == 0) return;
        float contrast = 0;
        for (const Vec2i step : {Vec2i{2, 0}, Vec2i{-2, 0}, Vec2i{0, 2}, Vec2i{0, -2}})
            contrast +=
                minOf(colorDistance(texels(x, y), texels.clamped(x + step.x, y + step.y)), kRoughPixel);
        if (contrast < 2 * kRoughPixel) return;
        PixelDetail detail = rough.details(column, row);
        const Vec3f ray = rough.camera.ray(Vec2f{float(x) + 0.5f, float(y) + 0.5f} / float(shrink));
        const Vec3f normal = detail.normal();
        const float facing = dot(normal, ray);
        depth(x, y) = rough.depth(column, row) *
                      (facing < -kLeastFacing ? dot(normal, rough.camera.ray(column, row)) / facing : 1);
        detail.setSpreadPx(minOf(detail.spreadPx() * float(shrink), kWidestSpreadPx));
        detail.setAngle(detail.angle(), true);
        details(x, y) = detail;
    }
};

struct RoundDepths {
    Span<float> depth;
    float focalPx;

    MAQUETTE_HD void operator()(int pixel) const {
        depth[pixel] = roundedWithin(depth[pixel], kFootprintStep * depth[pixel] / focalPx);
    }
};

struct CountDepths {
    using Sum = Sums<int, 1>;
    Span<const float> depth;

    MAQUETTE_HD void operator()(int pixel, Sum& sum) const { sum[0] += depth[pixel] > 0 ? 1 : 0; }
};

/// Fills a snapshot's arrays.
struct ShowDetails {
    Span<const PixelDetail> details;
    Span<float> spreadsPx;
    Span<Vec3f> normals;

    MAQUETTE_HD void operator()(int pixel) const {
        const PixelDetail detail = details[pixel];
        spreadsPx[pixel] = detail.measured() ? detail.spreadPx() : 0;
        normals[pixel] = detail.measured() || detail.coarse() ? detail.normal() : Vec3f{};
    }
};

}  // namespace maquette::stereo
