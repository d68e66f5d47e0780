#pragma once

#include "core/surface/clusters.h"

namespace maquette::surface {

/// Links are indices of bricks, or -1. Whatever touches a brick lies in a brick of the next coarser level,
/// so leaves that touch differ by one level at most.
struct Brick {
    std::uint64_t occupied = 0;  ///< A bit for each cell that has a cluster.
    int firstCluster = 0;
    int level = 0;
    Vec3i place;  ///< In bricks.
    int parent = -1;
    int neighbours[27] = {};
    int children[8] = {};
};

struct VolumeView {
    Grid grid;
    Span<const Brick> bricks;
    Span<const float> distances;  ///< At each cell's centre, in cells of its level; negative inside.
    Span<const std::uint64_t> freeCells;
    const Cluster* clusters[kLevels] = {};

    /// The index of a cell, given from the brick's corner and at most one brick outside it; or -1.
    static MAQUETTE_HD int cellNear(const Brick& brick, Vec3i cell) {
        const int neighbour = brick.neighbours[neighbourIndex(shiftedDown(cell, 2))];
        return neighbour < 0 ? -1 : neighbour * kBrickCells + cellIndex(cell);
    }

    /// In the world, of a point that is given in cells from the brick's corner.
    template <class Real = float>
    MAQUETTE_HD Vec3<Real> placeOf(const Brick& brick, Vec3<Real> point) const {
        return grid.origin.as<Real>() +
               ((brick.place * 4).as<float>().as<Real>() + point) * grid.cellSize(brick.level);
    }

    MAQUETTE_HD Vec3f centreOf(const Brick& brick) const { return placeOf(brick, {2, 2, 2}); }

    /// Calls `visit(cluster, offset)` for the clusters in the cells up to `reach` away from `point`, which is
    /// in cells from the brick's corner. The offset is from the point to the cluster's centre.
    /// With several lanes, each gets the clusters of all.
    template <class Real, class Visit>
    MAQUETTE_HD void visitClusters(const Brick& brick, Vec3<Real> point, float reach, Visit&& visit) const {
        const Vec3f margin{reach, reach, reach};
        const Vec3f least{lowestLane(point.x), lowestLane(point.y), lowestLane(point.z)};
        const Vec3f most{highestLane(point.x), highestLane(point.y), highestLane(point.z)};
        const Vec3i low = highest(floorOf(least - margin), allAxes(-4));
        const Vec3i high = lowest(floorOf(most + margin), allAxes(7));
        const Cluster* const level = clusters[brick.level];
        for (int z = low.z >> 2; z <= high.z >> 2; ++z) {
            for (int y = low.y >> 2; y <= high.y >> 2; ++y) {
                for (int x = low.x >> 2; x <= high.x >> 2; ++x) {
                    const int index = brick.neighbours[neighbourIndex({x, y, z})];
                    if (index < 0) continue;
                    const std::uint64_t occupied = bricks[index].occupied;
                    if (occupied == 0) continue;
                    const Vec3i corner = Vec3i{x, y, z} * 4;
                    const Vec3<Real> shift = corner.as<float>().as<Real>() - point;
                    const Cluster* const first = level + bricks[index].firstCluster;
                    for (auto bits = occupied & cellsBetween(low - corner, high - corner); bits != 0;
                         bits &= bits - 1) {
                        const Cluster& cluster = first[bitCount(occupied & ~bits & (bits - 1))];
                        visit(cluster, cluster.centre.as<Real>() + shift);
                    }
                }
            }
        }
    }

private:
    /// The bits from `low * width` up to the end of those of `high`, in a field of four times `width`.
    static MAQUETTE_HD std::uint64_t stripe(int low, int high, int width) {
        return ~0ULL << maxOf(low, 0) * width & ~0ULL >> (64 - (minOf(high, 3) + 1) * width);
    }
    static MAQUETTE_HD std::uint64_t cellsBetween(Vec3i low, Vec3i high) {
        return stripe(low.x, high.x, 1) * 0x1111111111111111ULL &
               stripe(low.y, high.y, 4) * 0x0001000100010001ULL & stripe(low.z, high.z, 16);
    }
};

struct Volume {
    Grid grid;
    std::vector<Buffer<Cluster>> clusters;  ///< For each level.
    std::vector<int> levelStarts;           ///< Into `bricks`, with one more for the end.
    Buffer<Brick> bricks;
    Buffer<float> distances;
    /// Empty, or for each brick a bit for each cell that depth maps see through, so that none need be asked.
    Buffer<std::uint64_t> freeCells;
    const Volume* whole = nullptr;  ///< If this is a part, the volume that holds its clusters.

    [[nodiscard]] int levelCount() const { return int(levelStarts.size()) - 1; }
    [[nodiscard]] int brickCount(int level) const { return levelStarts[level + 1] - levelStarts[level]; }
    [[nodiscard]] VolumeView view() const {
        VolumeView result{grid, bricks, distances, freeCells};
        for (int level = 0; level < levelCount(); ++level)
            result.clusters[level] = (whole != nullptr ? whole : this)->clusters[level].span().data;
        return result;
    }
};

}  // namespace maquette::surface
