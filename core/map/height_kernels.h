#pragma once

#include "core/map/point_kernels.h"

namespace maquette::maps {

struct KeepWhereKnown {
    ImageView<const float> known;
    ImageView<float> values;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (std::isnan(known(x, y))) values(x, y) = kNoHeight;
    }
};

/// A wider opening lowers a hill by a little, and an object that it no longer fits on by all of its height.
struct MarkObjects {
    ImageView<const float> before, after;
    float threshold = 0;
    ImageView<std::uint8_t> isObject;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (before(x, y) - after(x, y) > threshold) isObject(x, y) = 1;
    }
};

/// The heights of the cells that are ground. Those beside an object are left out, since stereo rounds its
/// foot.
struct TakeGround {
    ImageView<const float> heights;
    ImageView<const std::uint8_t> isObject;
    int margin = 0;
    ImageView<const Tally> rises;  ///< To add to the heights; may be empty.
    float quantum = 1;
    ImageView<float> ground;

    MAQUETTE_HD void operator()(int x, int y) const {
        bool isGround = rises.empty() || rises(x, y).count() > 0;
        for (int dy = -margin; dy <= margin; ++dy)
            for (int dx = -margin; dx <= margin; ++dx)
                isGround = isGround && isObject.clamped(x + dx, y + dy) == 0;
        ground(x, y) =
            isGround ? heights(x, y) + (rises.empty() ? 0 : rises(x, y).mean() * quantum) : kNoHeight;
    }
};

/// The first known height in each of eight directions from a gap.
struct Banks {
    static constexpr int kCount = 8;
    float heights[kCount], distances[kCount];  ///< The latter in cells.

    /// A direction in which there is none within `reach` gets `otherwise`.
    template <class HeightAt>
    MAQUETTE_HD Banks(int x, int y, int reach, float otherwise, const HeightAt& heightAt) {
        MAQUETTE_UNROLL
        for (int way = 0; way < kCount; ++way) {
            const int code = way + (way >= 4 ? 1 : 0), dx = code % 3 - 1, dy = code / 3 - 1;
            int step = 1;
            float height = heightAt(x + dx, y + dy);
            while (std::isnan(height) && ++step <= reach) height = heightAt(x + step * dx, y + step * dy);
            heights[way] = std::isnan(height) ? otherwise : height;
            distances[way] = float(step) * (dx != 0 && dy != 0 ? 1.414f : 1.0f);
        }
    }

    /// Most gaps are ground that a wall or a tree has hidden, so they are filled from their low side: from
    /// the banks that a slope of `risePerCell` joins to the second lowest. The lowest may be a stray.
    MAQUETTE_HD float lowSide(float risePerCell) const {
        float least = HUGE_VALF, second = HUGE_VALF, leastDistance = 0, secondDistance = 0;
        for (int way = 0; way < kCount; ++way) {
            if (heights[way] >= second) continue;
            const bool isLeast = heights[way] < least;
            second = isLeast ? least : heights[way];
            secondDistance = isLeast ? leastDistance : distances[way];
            leastDistance = isLeast ? distances[way] : leastDistance;
            least = minOf(least, heights[way]);
        }
        float sum = 0, total = 0;
        for (int way = 0; way < kCount; ++way) {
            if (std::abs(heights[way] - second) > risePerCell * (distances[way] + secondDistance)) continue;
            sum += (heights[way] - second) / distances[way];
            total += 1 / distances[way];
        }
        return second + sum / total;
    }
};

/// What a wide gap is filled with: the terrain, as on water, or more where the gap lies within a bare roof.
struct FillBackdrop {
    ImageView<const float> lows, terrain;
    int reach = 0;
    ImageView<float> backdrop;

    MAQUETTE_HD void operator()(int x, int y) const {
        const auto rise = [&](int column, int row) {
            return lows.contains(column, row) ? lows(column, row) - terrain(column, row) : kNoHeight;
        };
        backdrop(x, y) = terrain(x, y) + maxOf(0.0f, Banks(x, y, reach, 0, rise).lowSide(0));
    }
};

struct FillGaps {
    static constexpr int kReach = 20;

    ImageView<const float> measured;
    Cells cells;
    Field outline, backdrop;
    ImageView<float> filled;
    ImageView<std::uint8_t> clearances;  ///< From the nearest bank, in cells; 0 where nothing is filled.

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec2f place = cells.centre(x, y);
        const auto heightAt = [&](int column, int row) {
            return measured.contains(column, row) ? measured(column, row) : kNoHeight;
        };
        const bool isWithin = outline.smooth(place) >= 0.5f;
        filled(x, y) = isWithin ? measured(x, y) : kNoHeight;
        clearances(x, y) = 0;
        if (!isWithin || !std::isnan(measured(x, y))) return;
        const Banks banks(x, y, kReach, backdrop.smooth(place), heightAt);
        float nearest = kReach;
        for (const float distance : banks.distances) nearest = minOf(nearest, distance);
        filled(x, y) = banks.lowSide(cells.size);
        clearances(x, y) = std::uint8_t(nearest);
    }
};

/// A few points amid a gap would draw a star on it, along the eight directions. So what is filled is blurred,
/// the more widely the farther it lies from a bank, but not across a step.
struct SmoothFill {
    static constexpr int kLongestStride = 8, kReach = 2 * kLongestStride - 1;

    ImageView<const float> source;
    ImageView<const std::uint8_t> clearances;
    int stride = 1;
    float cell = 1;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kSteepest = 2;  // The tangent of the steepest slope that is not a step.
        const float own = source(x, y);
        const int reach = minOf(stride, int(clearances(x, y)));
        target(x, y) = own;
        if (reach == 0) return;
        // Off the eight directions, so that no neighbour lies on the same ray.
        float sum = 0, count = 1;
        MAQUETTE_UNROLL
        for (int way = 0; way < 8; ++way) {
            const int along = (way & 1) != 0 ? reach : -reach,
                      aside = (way & 2) != 0 ? reach / 2 : -reach / 2;
            const float rise = ((way & 4) != 0 ? source.clamped(x + along, y + aside)
                                               : source.clamped(x + aside, y + along)) -
                               own;
            const bool joins = std::abs(rise) < kSteepest * cell * float(reach);
            sum += joins ? rise : 0;
            count += joins ? 1.0f : 0.0f;
        }
        target(x, y) = own + sum / count;
    }
};

/// Averages each height with its neighbours on the same layer. One that most around it contradict takes their
/// median, which removes specks and straightens edges without blurring them.
struct SmoothLayers {
    static constexpr int kReach = 2, kSide = 2 * kReach + 1, kCount = kSide * kSide;

    ImageView<const float> source;
    float tolerance = 0;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        const float own = source(x, y);
        target(x, y) = own;
        if (std::isnan(own)) return;
        float around[kCount];
        int above = 0, below = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i) {
            const float height = source.clamped(x + i % kSide - kReach, y + i / kSide - kReach);
            around[i] = std::isnan(height) ? own : height;
            above += around[i] > own + tolerance ? 1 : 0;
            below += around[i] < own - tolerance ? 1 : 0;
        }
        const float layer = maxOf(above, below) > kCount / 2 ? medianOf(around) : own;
        float sum = 0, count = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < 9; ++i) {
            const float rise = around[(i / 3 + 1) * kSide + i % 3 + 1] - layer;
            sum += std::abs(rise) < tolerance ? rise : 0;
            count += std::abs(rise) < tolerance ? 1.0f : 0.0f;
        }
        target(x, y) = layer + sum / maxOf(count, 1.0f);
    }

    static MAQUETTE_HD float medianOf(const float (&values)[kCount]) {
        float median = -HUGE_VALF;
        for (const float value : values) {
            int lower = 0;
            for (const float other : values) lower += other < value ? 1 : 0;
            if (lower <= kCount / 2) median = maxOf(median, value);
        }
        return median;
    }
};

/// From heights on the sheet to those of the map, rounded so that they compress.
struct HeightScale {
    float zero = 0, unit = 1;
    float step = 1;  ///< A power of two.

    MAQUETTE_HD float onMap(float height) const { return std::rint((zero + height / unit) / step) * step; }
};

/// Cuts the block out of its halo. The terrain gets the detail of the ground's points, where there are any.
struct FinishBlock {
    static constexpr int kReach = 2;

    ImageView<const float> heights;
    ImageView<const Tally> rises;
    Cells cells;
    Field coarseTerrain, outline;
    int halo = 0;
    float quantum = 1;
    HeightScale scale;
    ImageView<float> surface, terrain;

    MAQUETTE_HD void operator()(int column, int row) const {
        constexpr float kPull = 4;  // Towards the coarse terrain, in cells with points.
        const int x = column + halo, y = row + halo;
        const float top = heights(x, y);
        surface(column, row) = scale.onMap(top);
        terrain(column, row) = kNoHeight;
        if (outline.smooth(cells.centre(x, y)) < 0.5f) return;
        float sum = 0, count = kPull;
        for (int dy = -kReach; dy <= kReach; ++dy)
            for (int dx = -kReach; dx <= kReach; ++dx)
                if (const Tally rise = rises(x + dx, y + dy); rise.count() > 0) {
                    sum += rise.mean();
                    count += 1;
                }
        terrain(column, row) =
            scale.onMap(minOf(top, coarseTerrain.smooth(cells.centre(x, y)) + sum / count * quantum));
    }
};

}  // namespace maquette::maps
