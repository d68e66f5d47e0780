#pragma once

#include "core/stereo/unroll.h"
#include "core/surface/field_tile.h"

// A level's signed distance is the coarser level's, plus a correction that fits the samples near them and
// fades smoothly to nothing at the level's border. Only what exceeds the samples' noise is corrected, so a
// noisy wall stays as flat as a coarse level has it, while its corners still sharpen level by level.
namespace maquette::surface {

/// Requires the coarser levels to be solved. It takes `tileBricks` bricks at a time; that bounds its memory,
/// and does not change the result.
void solveLevel(Backend& backend, Volume& volume, int level, int tileBricks,
                Span<const DepthView> views = {});

/// The tile that the back end has room for now.
[[nodiscard]] int tileBricksFor(const Backend& backend);

inline constexpr float kFitReach = 2;  ///< In cells.
/// Distances stop at this many cells, so that a thin part which the coarser level missed can still appear.
inline constexpr float kTruncation = 3;

/// The weight of a cluster at `offset` cells.
template <class Real>
MAQUETTE_HD Real falloff(Vec3<Real> offset) {
    return square(square(maxOf(1 - squaredNorm(offset) * (1 / (kFitReach * kFitReach)), 0.0f)));
}

/// Bricks that ask the same depth maps.
inline constexpr int kGroupBricks = 8;
[[nodiscard]] Buffer<int> chooseViewsOfBricks(Backend& backend, const Volume& volume, BrickRange bricks,
                                              Span<const DepthView> views);

/// `rank` is the brick's among those that the witnesses were chosen for.
template <class Real>
MAQUETTE_HD MaskOf<Real> isSeenThrough(const VolumeView& volume, const Witnesses& witnesses, int rank,
                                       const Brick& brick, Vec3<Real> centre) {
    constexpr float kSlackCells = 1.5f;
    const float slack = kSlackCells * volume.grid.cellSize(brick.level);
    return witnesses.ask(rank, volume.placeOf(brick, centre), {}, slack).inFreeSpace();
}

struct ListBrickCentres {
    VolumeView volume;
    int first;
    Span<Vec3f> centres;

    MAQUETTE_HD void operator()(int i) const { centres[i] = volume.centreOf(volume.bricks[first + i]); }
};

/// Sets the tile's own cells to the coarser level's distance, and prepares the equation for its correction:
/// correction = `pull` + `coupling` × the sum of its six neighbours' corrections.
struct FitCells {
    VolumeView volume;
    Witnesses witnesses;  ///< Of the level's bricks.
    int firstBrick;
    Span<const TileBrick> tile;
    Span<float> distances;         ///< The volume's.
    Span<float> pulls, couplings;  ///< The tile's.

    /// In deviations: noise seldom reaches so far.
    static constexpr float kSignificance = 2.5f;
    /// In a sample's cell: noise below this tilts faces by a few degrees, and is left for the detail's sake.
    static constexpr float kHarmless = 0.15f;
    /// Between the samples' normal and the coarser surface's, if they are one. Noise that nears the cell's
    /// size tilts both, and would otherwise pass for a surface of its own and raise a pimple.
    static constexpr float kSureCosine = 0.7f, kNoisyCosine = 0.1f;
    static constexpr float kSureCells = 0.15f, kNoisyCells = 0.35f;  ///< Deviations.
    /// A cell that depth maps see through is pulled this far outside, as hard as its neighbours pull.
    static constexpr float kFreeDistance = 0.5f, kFreeWeight = 6;

    /// The coarser level's distance at a cell, and its gradient.
    template <class Real>
    struct Prior {
        Real distance = 0;
        Vec3<Real> slope;
    };

    MAQUETTE_HD Prior<float> priorAt(const Brick& brick, Vec3i cell) const {
        if (brick.parent < 0) return {};
        const Brick& parent = volume.bricks[brick.parent];
        const Vec3i fine = octantAt(octantIndex(brick.place)) * 4 + cell, near = shiftedDown(fine, 1);
        const Vec3i toFar = octantAt(octantIndex(fine)) * 2 - allAxes(1);
        float sum = 0;
        Vec3f slope;
        MAQUETTE_UNROLL_ALWAYS
        for (int corner = 0; corner < 8; ++corner) {
            const Vec3i far = octantAt(corner), share = allAxes(3) - far * 2, side = far * 2 - allAxes(1);
            const Vec3i at = near + Vec3i{far.x * toFar.x, far.y * toFar.y, far.z * toFar.z};
            const float value = volume.distances[VolumeView::cellNear(parent, at)];
            sum += float(share.x * share.y * share.z) * value;
            slope += Vec3i{side.x * toFar.x * share.y * share.z, side.y * toFar.y * share.x * share.z,
                           side.z * toFar.z * share.x * share.y}
                         .as<float>() *
                     value;
        }
        return {sum * (2.0f / 64), slope / 16};
    }

    /// How much of the samples' difference from the coarser surface is detail rather than noise, from 0 to 1.
    template <class Real>
    MAQUETTE_HD Real detailShare(const ClusterOf<Real>& fit, const Prior<Real>& prior) const {
        const Real variance = square(fit.deviation) - square(kHarmless * fit.grain);
        if (allLanes(variance <= 0)) return 1;
        // The errors of neighbouring depths are much alike, so a cell twice as wide averages little away.
        const Real threshold = square(kSignificance) * variance * squareRoot(minOf(fit.grain, 1.0f));
        const Real offset = square(prior.distance + dot(prior.slope, fit.centre));
        const Real significant = square(offset) / (square(offset) + square(threshold) + 1e-20f);
        // Where the coarser surface does not face the samples' way, it is not theirs.
        const Real noisy = clampTo((fit.deviation - kSureCells) / (kNoisyCells - kSureCells), 0.0f, 1.0f);
        const Real foreign =
            (kSureCosine + noisy * (kNoisyCosine - kSureCosine) - dot(prior.slope, fit.normal)) * 4;
        return where(variance <= 0, 1.0f, clampTo(foreign, significant, 1.0f));
    }

    template <class Cells, class Real>
    MAQUETTE_HD MaskOf<Real> isFree(int index, Cells at, Vec3<Real> centre) const {
        if (volume.freeCells.empty())
            return isSeenThrough(volume, witnesses, index - firstBrick, volume.bricks[index], centre);
        return at.collect([&](int i) { return float(volume.freeCells[index] >> cellIndex(cellAt(i)) & 1); }) >
               0.0f;
    }

    MAQUETTE_HD void operator()(int i) const { run(OneElement{i}); }

    template <class Cells, class Real = typename Cells::Real>
    MAQUETTE_HD void run(Cells at) const {
        constexpr float kHardlyHeld = 10;  // Samples that weigh more know better than depth maps.
        constexpr float kStiffness = 60, kMinWeight = 1e-6f, kMinSpread = 0.1f;
        const TileBrick& member = tile[at.first / kBrickCells];
        const Brick& brick = volume.bricks[member.brick];
        const Vec3<Real> centre = at.collect([](int i) { return centreOf(cellAt(i)); });
        MomentsOf<Real> moments;
        Real deviations = 0, grains = 0;
        volume.visitClusters(brick, centre, kFitReach, [&](const Cluster& cluster, Vec3<Real> offset) {
            const Real share = cluster.area * falloff(offset);
            moments.add(cluster, offset, share);
            deviations += cluster.deviation * share;
            grains += cluster.grain * share;
        });
        const Prior<Real> coarser = at.collect([&](int i) { return priorAt(brick, cellAt(i)); });
        const Real prior = clampTo(coarser.distance, -kTruncation, float(kTruncation));
        Real weight = 0, correction = 0;
        if (const auto held = moments.weight > kMinWeight; anyLane(held)) {
            // An algebraic sphere, unlike a plane, neither shrinks nor swells what is curved.
            ClusterOf<Real> fit = moments.mean();
            fit.deviation = deviations / fit.area;
            fit.grain = grains / fit.area;
            const Real curving = fit.bend / (2 * (fit.spread + kMinSpread));
            const Real squaredSlope = squaredNorm(fit.normal) + 4 * square(curving) * fit.spread;
            const Real distance =
                (curving * (squaredNorm(fit.centre) - fit.spread) - dot(fit.normal, fit.centre)) /
                squareRoot(maxOf(squaredSlope, 0.25f));
            setWhere(held, correction, (distance - prior) * detailShare(fit, coarser));
            setWhere(held, weight, kStiffness * minOf(fit.area, 2.0f) * square(squaredSlope));
        }
        if (const auto doubtful = weight < kHardlyHeld && prior + correction < kFreeDistance;
            anyLane(doubtful)) {
            const auto free = doubtful && isFree(member.brick, at, centre);
            setWhere(free, correction,
                     (weight * correction + kFreeWeight * (kFreeDistance - prior)) / (weight + kFreeWeight));
            setWhere(free, weight, weight + kFreeWeight);
        }
        if (member.isOwn)
            Cells{member.brick * kBrickCells + at.first % kBrickCells}.write(distances.data, prior);
        const Real coupling = 1 / (weight + 6);
        at.write(couplings.data, coupling);
        at.write(pulls.data, weight * correction * coupling);
    }
};

/// One Jacobi sweep over rows of four cells.
struct RelaxRows {
    static constexpr int kBrickRows = kBrickCells / 4;

    Span<const TileBrick> tile;
    Span<const Vec4f> pulls, couplings, corrections;
    Span<Vec4f> results;
    bool isLast;  ///< Then `results` are the volume's distances, and the tile's own bricks add to them.

    MAQUETTE_HD Vec4f row(const TileBrick& brick, Vec3i cell) const {
        const int neighbour = brick.neighbours[neighbourIndex(shiftedDown(cell, 2))];
        return neighbour < 0 ? Vec4f{} : corrections[neighbour * kBrickRows + cellIndex(cell) / 4];
    }
    MAQUETTE_HD void operator()(int i) const {
        const TileBrick& brick = tile[i / kBrickRows];
        if (isLast && !brick.isOwn) return;
        const int y = i & 3, z = i >> 2 & 3;
        const Vec4f own = corrections[i], pull = pulls[i], coupling = couplings[i];
        const Vec4f a = row(brick, {0, y - 1, z}), b = row(brick, {0, y + 1, z});
        const Vec4f c = row(brick, {0, y, z - 1}), d = row(brick, {0, y, z + 1});
        const float before = row(brick, {-1, y, z}).w, after = row(brick, {4, y, z}).x;
        Vec4f& result = results[isLast ? brick.brick * kBrickRows + i % kBrickRows : i];
        const Vec4f base = isLast ? result : Vec4f{};
        result = {base.x + pull.x + coupling.x * (a.x + b.x + c.x + d.x + before + own.y),
                  base.y + pull.y + coupling.y * (a.y + b.y + c.y + d.y + own.x + own.z),
                  base.z + pull.z + coupling.z * (a.z + b.z + c.z + d.z + own.y + own.w),
                  base.w + pull.w + coupling.w * (a.w + b.w + c.w + d.w + own.z + after)};
    }
};

}  // namespace maquette::surface
