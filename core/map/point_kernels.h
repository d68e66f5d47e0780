#pragma once

#include <climits>

#include "core/base/atomic.h"
#include "core/base/random.h"
#include "core/base/span.h"
#include "core/geo/map_warp.h"
#include "core/map/grid.h"

// From points to cells. Heights are counted in whole quanta, so that sums do not depend on the threads'
// order.
namespace maquette::maps {

/// As ASPRS numbers them.
inline constexpr std::uint8_t kUnclassified = 1, kGround = 2, kLowNoise = 7;

/// Points that follow each other in a cloud lie close together, so a block reads only the runs that touch it.
inline constexpr int kRunLength = 256;

struct SampleCloud {
    Span<const Vec3f> positions, normals;
    Span<const float> footprints;
    Span<Vec3f> somePositions, someNormals;
    Span<float> someFootprints;

    MAQUETTE_HD void operator()(int i) const {
        const std::size_t stride = positions.size / somePositions.size;
        const std::size_t point = i * positions.size / somePositions.size + Random(1, i).below(int(stride));
        somePositions[i] = positions[point];
        someNormals[i] = normals[point];
        someFootprints[i] = footprints[point];
    }
};

/// A cloud, as it lies on the sheet.
struct SheetPoints {
    static constexpr int kFarthest = 1 << 28;

    Span<const Vec3f> positions, normals;
    Span<const float> footprints, deviations;
    MapWarpf sheetFromWorld;
    Vec3f up;               ///< The sheet's z, in the world.
    bool hasBacks = false;  ///< Normals tell the side that was seen.
    float quantum = 1;

    MAQUETTE_HD Vec3f operator[](int i) const { return sheetFromWorld(positions[i]); }
    MAQUETTE_HD bool isGuess(int i) const { return !deviations.empty() && deviations[i] < 0; }
    /// The points of a wall would fray the edge of its roof.
    MAQUETTE_HD bool facesUp(int i) const {
        constexpr float kSteepest = 0.25f;
        const float rise = dot(normals[i], up);
        return (hasBacks ? rise : std::abs(rise)) > kSteepest;
    }
    MAQUETTE_HD int quanta(float height) const {
        return int(std::rint(minOf(maxOf(-float(kFarthest), height / quantum), float(kFarthest))));
    }
};

/// The mean of some quanta, each within 2¹⁵ of zero.
struct Tally {
    static constexpr int kCountShift = 40, kOffset = 1 << 15;
    Atomic64 bits = 0;

    MAQUETTE_HD void add(int quanta) {
        fetchAdd(bits, (Atomic64{1} << kCountShift) + Atomic64(clampTo(quanta, -kOffset, kOffset) + kOffset));
    }
    MAQUETTE_HD int count() const { return int(bits >> kCountShift); }
    /// Requires a count.
    MAQUETTE_HD float mean() const {
        const auto sum = std::int64_t(bits & ((Atomic64{1} << kCountShift) - 1));
        return float(sum - std::int64_t{kOffset} * count()) / float(count());
    }
};

struct RunBox {
    Vec2f low, high;
};

struct BoundRuns {
    SheetPoints points;
    Span<RunBox> boxes;

    MAQUETTE_HD void operator()(int run) const {
        RunBox box{{HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF}};
        for (int i = run * kRunLength; i < minOf((run + 1) * kRunLength, points.positions.count()); ++i) {
            const Vec3f place = points[i];
            box = {lowest(box.low, {place.x, place.y}), highest(box.high, {place.x, place.y})};
        }
        boxes[run] = box;
    }
};

/// A cell's bytes before it has a point, and what they spell.
inline constexpr std::uint8_t kNoLowByte = 0x7f, kNoTopByte = 0x80;
inline constexpr int kNoLow = 0x7f7f7f7f, kNoTop = int(0x80808080U);

/// The lowest points of a coarse cell above those that have been passed over.
struct LowLayer {
    int floor = kNoTop, low = kNoLow;
    Atomic64 area = 0;
    Tally rise;
};

struct StartLows {
    ImageView<LowLayer> layers;
    ImageView<float> heights;

    MAQUETTE_HD void operator()(int x, int y) const {
        layers(x, y) = {};
        heights(x, y) = kNoHeight;
    }
};

struct FindLows {
    SheetPoints points;
    Cells cells;
    ImageView<LowLayer> layers;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f place = points[i];
        const Vec2i cell = cells.cellOf({place.x, place.y});
        if (!layers.contains(cell.x, cell.y) || !points.facesUp(i)) return;
        LowLayer& layer = layers(cell.x, cell.y);
        if (points.quanta(place.z) > layer.floor) fetchMin(layer.low, points.quanta(place.z));
    }
};

struct WeighLows {
    static constexpr float kUsualArea = 64;

    SheetPoints points;
    Cells cells;
    int thickness = 0;
    float spacing = 1;  ///< In the world.
    ImageView<LowLayer> layers;
    ImageView<Atomic64> totals;  ///< Of all layers; may be empty.

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f place = points[i];
        const Vec2i cell = cells.cellOf({place.x, place.y});
        if (!layers.contains(cell.x, cell.y) || !points.facesUp(i)) return;
        if (!totals.empty()) fetchAdd(totals(cell.x, cell.y), areaOf(i));
        LowLayer& layer = layers(cell.x, cell.y);
        const int height = points.quanta(place.z);
        if (height <= layer.floor || height - thickness > layer.low) return;
        fetchAdd(layer.area, areaOf(i));
        layer.rise.add(height - layer.low);
    }

    /// What the point stands for. One from photos that is coarse or uncertain is more likely false.
    MAQUETTE_HD Atomic64 areaOf(int i) const {
        constexpr float kWidest = 100, kWidestFromPhotos = 2;
        const bool isFromPhotos = !points.deviations.empty();
        const float side = minOf(isFromPhotos ? kWidestFromPhotos : kWidest, points.footprints[i] / spacing);
        const float doubt = isFromPhotos ? maxOf(1.0f, std::abs(points.deviations[i]) / spacing) : 1;
        return Atomic64(kUsualArea * square(side / doubt)) + 1;
    }
};

/// Takes a layer that covers enough, or else starts on the next.
struct SettleLows {
    Atomic64 leastArea = 1;
    int thickness = 0;
    float quantum = 1;
    ImageView<LowLayer> layers;
    ImageView<float> heights;

    MAQUETTE_HD void operator()(int x, int y) const {
        const LowLayer layer = layers(x, y);
        const bool isTaken = layer.area >= leastArea;
        if (isTaken) heights(x, y) = (float(layer.low) + layer.rise.mean()) * quantum;
        layers(x, y) = {isTaken || layer.low == kNoLow ? kNoLow : layer.low + thickness};
    }
};

/// The terrain, and how far from it a point of the ground may lie.
struct GroundBand {
    Field terrain;
    float tolerance = 0;  ///< On the level. On a slope, the rise within one cell is added.

    MAQUETTE_HD float toleranceAt(Vec2f place) const {
        const Vec2i at = terrain.cells.cellOf(place);
        const auto& heights = terrain.values;
        return tolerance +
               0.5f * norm(Vec2f{heights.clamped(at.x + 1, at.y) - heights.clamped(at.x - 1, at.y),
                                 heights.clamped(at.x, at.y + 1) - heights.clamped(at.x, at.y - 1)});
    }
    MAQUETTE_HD std::uint8_t classOf(Vec3f place) const {
        constexpr float kNoiseDepth = 4;  // In tolerances; a ditch is less deep.
        const Vec2f flat{place.x, place.y};
        if (std::isnan(terrain.nearest(flat))) return kUnclassified;
        const float rise = (place.z - terrain.smooth(flat)) / toleranceAt(flat);
        return rise >= 1 ? kUnclassified : rise < -kNoiseDepth ? kLowNoise : kGround;
    }
};

/// How far above the terrain the ground's points lie in each of its cells.
struct TallyGround {
    SheetPoints points;
    GroundBand band;
    ImageView<Tally> rises;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f place = points[i];
        const Vec2f flat{place.x, place.y};
        const Vec2i cell = band.terrain.cells.cellOf(flat);
        if (!rises.contains(cell.x, cell.y) || !points.facesUp(i)) return;
        const float rise = place.z - band.terrain.smooth(flat);
        if (std::abs(rise) < band.toleranceAt(flat)) rises(cell.x, cell.y).add(points.quanta(rise));
    }
};

struct ClassifyPoints {
    Span<const Vec3f> positions;
    MapWarpf sheetFromWorld;
    GroundBand band;
    Span<std::uint8_t> classes;

    MAQUETTE_HD void operator()(int i) const { classes[i] = band.classOf(sheetFromWorld(positions[i])); }
};

/// The points that make the surface within one block.
struct BlockPoints {
    /// Lifts a measured point above every guess, which thus counts only where nothing was measured.
    static constexpr int kMeasured = 1 << 30;

    SheetPoints points;
    GroundBand band;
    Span<const int> runs;
    Field covered;
    Cells cells;
    Vec2i size;

    struct Hit {
        Vec2i cell;
        Vec3f place;
        int rank = 0;  ///< Its height in quanta, with `kMeasured`.
        bool isGround = false;
    };
    MAQUETTE_HD bool find(int thread, Hit& hit) const {
        const int i = runs[thread / kRunLength] * kRunLength + thread % kRunLength;
        if (i >= points.positions.count()) return false;
        hit.place = points[i];
        hit.cell = cells.cellOf({hit.place.x, hit.place.y});
        if (hit.cell.x < 0 || hit.cell.y < 0 || hit.cell.x >= size.x || hit.cell.y >= size.y) return false;
        hit.rank = points.quanta(hit.place.z) + (points.isGuess(i) ? 0 : kMeasured);
        const std::uint8_t kind = band.classOf(hit.place);
        hit.isGround = kind == kGround;
        const bool isStray = !hit.isGround && std::isnan(covered.nearest({hit.place.x, hit.place.y}));
        return kind != kLowNoise && !isStray && points.facesUp(i);
    }
};

struct FindTops {
    BlockPoints points;
    ImageView<int> tops;

    MAQUETTE_HD void operator()(int thread) const {
        if (BlockPoints::Hit hit; points.find(thread, hit)) fetchMax(tops(hit.cell.x, hit.cell.y), hit.rank);
    }
};

/// The highest point alone would be too high by the noise, so all that lie on its layer are averaged.
struct TallyLayers {
    BlockPoints points;
    ImageView<const int> tops;
    int thickness = 0;
    ImageView<Tally> drops, rises;  ///< From the top; and of the ground's points, from the terrain.

    MAQUETTE_HD void operator()(int thread) const {
        BlockPoints::Hit hit;
        if (!points.find(thread, hit)) return;
        const int drop = tops(hit.cell.x, hit.cell.y) - hit.rank;
        if (drop <= thickness) drops(hit.cell.x, hit.cell.y).add(drop);
        const Vec2f flat{hit.place.x, hit.place.y};
        if (const float rise = hit.place.z - points.band.terrain.smooth(flat);
            hit.isGround && rise > -points.band.toleranceAt(flat))
            rises(hit.cell.x, hit.cell.y).add(points.points.quanta(rise));
    }
};

struct MeanLayers {
    ImageView<const int> tops;
    ImageView<const Tally> drops;
    float quantum = 1;
    ImageView<float> heights;

    MAQUETTE_HD void operator()(int x, int y) const {
        const int rank = tops(x, y);
        const int top = rank > BlockPoints::kMeasured / 2 ? rank - BlockPoints::kMeasured : rank;
        heights(x, y) = rank == kNoTop ? kNoHeight : (float(top) - drops(x, y).mean()) * quantum;
    }
};

}  // namespace maquette::maps
