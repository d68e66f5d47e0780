#pragma once

#include "core/map/map_camera.h"

namespace maquette::maps {

/// A photo's brightness against that of its surroundings, in their deviations. 0 where it is masked.
struct TakeDetail {
    ImageView<const Rgba8> photo;
    ImageView<float> detail;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kReach = 3, kCount = (2 * kReach + 1) * (2 * kReach + 1);
        constexpr float kNoise = 2;  // In grey levels; calm water has no more contrast.
        float sum = 0, squares = 0;
        for (int dy = -kReach; dy <= kReach; ++dy)
            for (int dx = -kReach; dx <= kReach; ++dx) {
                const auto step = float(photo(x, y).g - photo.clamped(x + dx, y + dy).g);
                sum += step;
                squares += step * step;
            }
        const float mean = sum / kCount, variance = squares / kCount - mean * mean;
        detail(x, y) = photo(x, y).a == 0 ? 0 : mean / std::sqrt(variance + kNoise * kNoise);
    }
};

struct CanopyView {
    SheetCamera camera;
    ImageView<const float> detail;
};

/// Over all ordered pairs of photos that frame a place: their mean products of detail, and their number.
struct Agreement {
    float products = 0, pairs = 0;
};

/// Heights above the terrain in even steps, over a tile of coarse cells.
struct CanopyVolume {
    Vec2i first, size;
    int levels = 0;
    float step = 1;
    Span<Agreement> values;

    MAQUETTE_HD Agreement& at(int x, int y, int level) const {
        return values[(y * size.x + x) * levels + level];
    }
};

/// How well the photos agree on each height of each cell that is searched.
struct CompareHeights {
    static constexpr int kSide = 4;  ///< Samples along a cell.
    /// The tangent of the flattest view that counts. From farther aside a crown looks quite different.
    static constexpr float kMostLean = 1;

    Span<const CanopyView> views;
    Field terrain;
    ImageView<const float> searched;
    MapWarpf worldFromSheet;
    CanopyVolume volume;

    MAQUETTE_HD void operator()(int i) const {
        const int level = i % volume.levels, cell = i / volume.levels;
        const Vec2i at = volume.first + Vec2i{cell % volume.size.x, cell / volume.size.x};
        volume.values[i] = {};
        if (!searched.contains(at.x, at.y) || searched(at.x, at.y) == 0) return;
        const Vec2f flat = terrain.cells.centre(at.x, at.y);
        const Vec3f place{flat.x, flat.y, terrain.values(at.x, at.y) + float(level) * volume.step};
        const float pitch = terrain.cells.size / kSide;
        const Vec3f middle = worldFromSheet(place),
                    east = middle + worldFromSheet.stepAt(place, {pitch, 0, 0}),
                    north = middle + worldFromSheet.stepAt(place, {0, pitch, 0});
        float sums[kSide * kSide] = {}, squares = 0, count = 0;
        for (std::size_t view = 0; view < views.size; ++view) {
            const SheetCamera& camera = views[view].camera;
            const ImageView<const float>& detail = views[view].detail;
            const Vec3f ray = camera.eye - place;
            Vec2f pixel;
            if (norm(Vec2f{ray.x, ray.y}) > kMostLean * ray.z || !camera.frames(middle, pixel)) continue;
            const Vec2f centre = camera.inImage(pixel, detail),
                        across = camera.inImage(camera.view.project(east), detail) - centre,
                        up = camera.inImage(camera.view.project(north), detail) - centre;
            MAQUETTE_UNROLL
            for (int sample = 0; sample < kSide * kSide; ++sample) {
                const int column = sample % kSide, row = sample / kSide;
                constexpr float kMiddle = 0.5f * (kSide - 1);
                const Vec2f spot = centre + across * (float(column) - kMiddle) + up * (float(row) - kMiddle);
                const float value = sampleBilinear(detail, spot.x, spot.y);
                sums[sample] += value;
                squares += value * value;
            }
            count += 1;
        }
        float total = 0;
        for (const float sum : sums) total += sum * sum;
        volume.values[i] = {(total - squares) / (kSide * kSide), count * (count - 1)};
    }
};

/// The height on which the photos agree best.
struct Crown {
    float rise = 0;      ///< Above the terrain.
    float evidence = 0;  ///< Its chance values are alike for any number of photos.
    /// The root mean square of the evidence at the heights where it is negative, which only chance gives.
    float chance = 0;
};

/// For the volume's cells but those of its rim.
struct FindCrowns {
    CanopyVolume volume;
    ImageView<const float> searched;
    ImageView<Crown> crowns;

    MAQUETTE_HD void operator()(int column, int row) const {
        constexpr float kDoubt = 2;  // In pairs; two photos alone agree by chance too often.
        const Vec2i at = volume.first + Vec2i{column + 1, row + 1};
        if (!searched.contains(at.x, at.y) || searched(at.x, at.y) == 0) return;
        Crown crown;
        float best = 0, negatives = 0;
        for (int level = 0; level < volume.levels; ++level) {
            Agreement mean;
            for (int i = 0; i < 27; ++i) {
                const int dx = i % 3, dy = i / 3 % 3, dz = i / 9;
                const float weight = float((1 + dx % 2) * (1 + dy % 2) * (1 + dz % 2)) / 64;
                const Agreement own =
                    volume.at(column + dx, row + dy, clampTo(level + dz - 1, 0, volume.levels - 1));
                mean = {mean.products + weight * own.products, mean.pairs + weight * own.pairs};
            }
            const float evidence = mean.products / std::sqrt(maxOf(mean.pairs, 2.0f));
            if (evidence < 0) crown.chance += evidence * evidence, negatives += 1;
            if (mean.products <= best * (mean.pairs + kDoubt)) continue;
            best = mean.products / (mean.pairs + kDoubt);
            crown = {float(level) * volume.step, evidence, crown.chance};
        }
        crown.chance = std::sqrt(crown.chance / maxOf(negatives, 1.0f));
        crowns(at.x, at.y) = crown;
    }
};

/// Keeps the crowns that stand up, beat chance, and have like neighbours.
struct KeepCrowns {
    ImageView<const Crown> crowns;
    float leastRise = 1;
    float chance = 0;  ///< Of the whole map. Furrows and roads raise that of a cell above it.
    ImageView<float> rises, isKept;

    MAQUETTE_HD bool standsOut(const Crown& crown) const {
        constexpr float kDeviations = 3.5f;
        return crown.rise > leastRise && crown.evidence > kDeviations * maxOf(chance, crown.chance);
    }
    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kReach = 2, kFewestAlike = 5;
        const Crown own = crowns(x, y);
        int alike = 0;
        for (int dy = -kReach; dy <= kReach && standsOut(own); ++dy)
            for (int dx = -kReach; dx <= kReach; ++dx) {
                const Crown other = crowns.clamped(x + dx, y + dy);
                alike += standsOut(other) && std::abs(other.rise - own.rise) < leastRise ? 1 : 0;
            }
        rises(x, y) = alike >= kFewestAlike ? own.rise : kNoHeight;
        isKept(x, y) = alike >= kFewestAlike ? 1.0f : 0.0f;
    }
};

/// The cells that are to be mapped, and have no points.
struct MarkGaps {
    ImageView<const float> covered, outline, margin;
    ImageView<float> gaps;

    MAQUETTE_HD void operator()(int x, int y) const {
        gaps(x, y) = std::isnan(covered(x, y)) && maxOf(outline(x, y), margin(x, y)) >= 0.5f ? 1.0f : 0.0f;
    }
};

/// The edge of a measured roof would be found again in the gap beside it.
struct SpareRoofs {
    ImageView<const float> gaps, lows, terrain;
    float leastRise = 1;
    ImageView<float> searched;

    MAQUETTE_HD void operator()(int x, int y) const {
        searched(x, y) = gaps(x, y);
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx)
                if (lows.clamped(x + dx, y + dy) - terrain(x, y) > leastRise) searched(x, y) = 0;
    }
};

/// What stands in the place of the surface where the cloud has missed a wood.
struct CanopyFields {
    Field cover;  ///< The share of the cells around that lie under it.
    Field rises, terrain;
};

/// Points in the crowns stay; those of the ground that was seen between the leaves do not.
struct AddCanopy {
    CanopyFields canopy;
    Cells cells;
    ImageView<float> heights;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kCovered = 0.35f;  // Less than half, since a crown reaches beyond its gap.
        const Vec2f place = cells.centre(x, y);
        if (canopy.cover.smooth(place) < kCovered) return;
        const float ground = canopy.terrain.smooth(place), rise = canopy.rises.smooth(place);
        if (!(heights(x, y) > ground + rise / 2)) heights(x, y) = ground + rise;
    }
};

}  // namespace maquette::maps
