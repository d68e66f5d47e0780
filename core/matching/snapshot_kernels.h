#pragma once

#include "core/base/atomic.h"
#include "core/base/vec.h"
#include "core/matching/fate.h"
#include "core/matching/nearest.h"

namespace maquette {

/// Lays out a pair's nearest neighbours for drawing; see docs/snapshots.md.
struct DescribeMatches {
    Span<const BestTwo> nearest;
    Span<const Keypoint> firstKeypoints, secondKeypoints;
    Span<const MatchFate> fates;
    Span<Vec2i> histogram;  ///< Starts at zero.
    Span<Vec4f> positions;
    Span<int> neighbours;
    Span<Vec2f> distances;

    MAQUETTE_HD void operator()(int i) const {
        const auto [best, second] = nearest[i];
        const Vec2f from = firstKeypoints[i].position;
        const Vec2f to = best.index < 0 ? from : secondKeypoints[best.index].position;
        positions[i] = {from.x, from.y, to.x, to.y};
        neighbours[i] = best.index;
        distances[i] = {float(best.index < 0 ? -1 : best.distance),
                        float(second.index < 0 ? -1 : second.distance)};
        if (best.index < 0) return;
        Vec2i& bin = histogram[minOf(int(best.distance), histogram.count() - 1)];
        fetchAdd(bin.x, 1);
        if (fates[i] == MatchFate::Kept) fetchAdd(bin.y, 1);
    }
};

}  // namespace maquette
