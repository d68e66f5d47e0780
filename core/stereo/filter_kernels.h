#pragma once

#include "core/base/disjoint_sets.h"
#include "core/base/sums.h"
#include "core/stereo/options.h"
#include "core/stereo/overlap.h"

namespace maquette::stereo {

/// Keeps the depths that were measured well, that enough other maps confirm, and that few see through.
struct KeepConfirmed {
    StereoView reference;
    Overlap overlaps[kMaxOverlaps];
    int overlapCount = 0;
    int confirmations = 0;
    float maxSpreadPx = 0, tolerancePx = 0;
    ImageView<float> kept;

    MAQUETTE_HD void operator()(int x, int y) const {
        kept(x, y) = confirmed(x, y) ? reference.depth(x, y) : 0;
    }

    MAQUETTE_HD bool confirmed(int x, int y) const {
        const PixelDetail detail = reference.details(x, y);
        if (!detail.measured() || detail.spreadPx() > maxSpreadPx) return false;
        const Vec3f point = reference.camera.ray(x, y) * reference.depth(x, y), normal = detail.normal();
        int agreeing = 0, opposing = 0;
        for (int i = 0; i < overlapCount; ++i) {
            const Verdict::Kind kind = overlaps[i].judge(point, normal, tolerancePx).kind;
            agreeing += kind == Verdict::Agrees ? 1 : 0;
            opposing += kind == Verdict::SeesThrough ? 1 : 0;
            if (agreeing >= confirmations + 2 && opposing == 0) return true;
        }
        return agreeing >= confirmations + opposing;
    }
};

/// Whether two pixels side by side lie on one surface.
MAQUETTE_HD bool continuous(float depth, float other, float focal) {
    return depth > 0 && std::abs(depth - other) * focal < 10 * depth && other > 0;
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
    Span<const PixelDetail> details;
    Span<float> depth;
    Span<PixelDetail> keptDetails;

    MAQUETTE_HD void operator()(int pixel) const {
        const bool kept = depth[pixel] > 0 && sizes[forest.rootOf(pixel)] >= enough;
        if (!kept && depth[pixel] > 0) depth[pixel] = 0;
        keptDetails[pixel] = kept ? details[pixel] : PixelDetail{};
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
        normals[pixel] = detail.measured() ? detail.normal() : Vec3f{};
    }
};

}  // namespace maquette::stereo
