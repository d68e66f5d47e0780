#pragma once

#include "core/surface/field_tile.h"

// A level's signed distance is the coarser level's, plus a correction that fits the samples near them and
// fades smoothly to nothing at the level's border.
namespace maquette::surface {

/// Requires the coarser levels to be solved. It takes `tileBricks` bricks at a time; that bounds its memory,
/// and does not change the result.
void solveLevel(Backend& backend, Volume& volume, int level, int tileBricks);

/// The tile that the back end has room for now.
[[nodiscard]] int tileBricksFor(const Backend& backend);

inline constexpr float kFitReach = 2;  ///< In cells.
/// Distances stop at this many cells, so that a thin part which the coarser level missed can still appear.
inline constexpr float kTruncation = 3;

/// The weight of a cluster at `offset` cells.
MAQUETTE_HD float falloff(Vec3f offset) {
    return square(square(maxOf(1 - squaredNorm(offset) * (1 / (kFitReach * kFitReach)), 0.0f)));
}

/// Sets the tile's own cells to the coarser level's distance, and prepares the equation for its correction:
/// correction = `pull` + `coupling` × the sum of its six neighbours' corrections.
struct FitCells {
    VolumeView volume;
    Span<const TileBrick> tile;
    Span<float> distances;         ///< The volume's.
    Span<float> pulls, couplings;  ///< The tile's.

    MAQUETTE_HD float coarserDistance(const Brick& brick, Vec3i cell) const {
        if (brick.parent < 0) return 0;
        const Brick& parent = volume.bricks[brick.parent];
        const Vec3i fine = octantAt(octantIndex(brick.place)) * 4 + cell, near = shiftedDown(fine, 1);
        const Vec3i toFar = octantAt(octantIndex(fine)) * 2 - allAxes(1);
        float sum = 0;
        MAQUETTE_UNROLL
        for (int corner = 0; corner < 8; ++corner) {
            const Vec3i far = octantAt(corner);
            const int share = (3 - 2 * far.x) * (3 - 2 * far.y) * (3 - 2 * far.z);
            const Vec3i at = near + Vec3i{far.x * toFar.x, far.y * toFar.y, far.z * toFar.z};
            sum += float(share) * volume.distances[VolumeView::cellNear(parent, at)];
        }
        return clampTo(sum * (2.0f / 64), -kTruncation, kTruncation);
    }

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kStiffness = 60, kMinWeight = 1e-6f, kMinSpread = 0.1f;
        const TileBrick& member = tile[i / kBrickCells];
        const Brick& brick = volume.bricks[member.brick];
        Moments moments;
        volume.visitClusters(brick, centreOf(cellAt(i)), kFitReach,
                             [&](const Cluster& cluster, Vec3f offset) {
                                 moments.add(cluster, offset, cluster.area * falloff(offset));
                             });
        const float prior = coarserDistance(brick, cellAt(i));
        float weight = 0, distance = 0;
        if (moments.weight > kMinWeight) {
            // An algebraic sphere, unlike a plane, neither shrinks nor swells what is curved.
            const Cluster fit = moments.mean();
            const float curving = fit.bend / (2 * (fit.spread + kMinSpread));
            const float squaredSlope = squaredNorm(fit.normal) + 4 * square(curving) * fit.spread;
            distance = (curving * (squaredNorm(fit.centre) - fit.spread) - dot(fit.normal, fit.centre)) /
                       std::sqrt(maxOf(squaredSlope, 0.25f));
            weight = kStiffness * minOf(fit.area, 2.0f) * square(squaredSlope);
        }
        if (member.isOwn) distances[member.brick * kBrickCells + i % kBrickCells] = prior;
        couplings[i] = 1 / (weight + 6);
        pulls[i] = weight * (distance - prior) * couplings[i];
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
