#pragma once

#include "core/surface/contour.h"
#include "core/surface/field.h"
#include "core/surface/tiling.h"

// A tile takes the bricks in its box and, at every level, a halo so many of that level's cells wide. It thus
// has the scene around it ever more coarsely, and its own cells get the very distances of one whole solve.
namespace maquette::surface {

/// A tile's faces need the distances up to 12 cells beyond its box, and so does the next finer level's start.
/// Those depend on the cells that the sweeps reach, which fit the clusters in the next brick.
inline constexpr float kHaloCells = 12 + 4 * kHaloBricks + 4;

/// The cells that depth maps see through, for the bricks that have any.
struct FreeCells {
    Span<const Key> bricks;  ///< Sorted.
    Span<const std::uint64_t> cells;

    MAQUETTE_HD std::uint64_t of(const Brick& brick) const {
        const Key key = brickKey(brick.level, brick.place);
        const int i = countBelow(bricks, key);
        return i < bricks.count() && bricks[i] == key ? cells[i] : 0;
    }
};

/// The bricks whose centres lie within `haloCells` of the box. `whole` must outlive it.
[[nodiscard]] Volume partOf(Backend& backend, const Volume& whole, const TileBox& box, float haloCells);

struct MarkBricks {
    VolumeView volume;
    TileBox box;
    float haloCells;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int i) const {
        const Brick& brick = volume.bricks[i];
        marks[i] =
            box.contains(volume.centreOf(brick), haloCells * volume.grid.cellSize(brick.level)) ? 1 : 0;
    }
};

struct CopyBricks {
    Span<const Brick> whole;
    Span<const std::uint32_t> slots;
    Span<Brick> part;

    MAQUETTE_HD int slotOf(int brick) const {
        return brick < 0 || slots[brick] == slots[brick + 1] ? -1 : int(slots[brick]);
    }
    MAQUETTE_HD void operator()(int i) const {
        if (slotOf(i) < 0) return;
        Brick& brick = part[slots[i]] = whole[i];
        brick.parent = slotOf(brick.parent);
        for (int& other : brick.neighbours) other = slotOf(other);
        for (int& child : brick.children) child = slotOf(child);
    }
};

struct MarkSamples {
    Span<const Vec3f> positions;
    Span<const std::uint32_t> order;
    TileBox box;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int rank) const {
        marks[rank] = box.contains(positions[order[rank]]) ? 1 : 0;
    }
};

struct MarkAccepted {
    Span<const std::uint8_t> isRejected;  ///< For each sample.
    Span<const std::uint32_t> order;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int rank) const { marks[rank] = isRejected[order[rank]] == 0 ? 1 : 0; }
};

struct ProbeSamples {
    CloudView cloud;
    Span<const std::uint32_t> order;
    Span<TileProbe> probes;

    MAQUETTE_HD void operator()(int i) const {
        const std::uint32_t sample = order[std::size_t(i) * order.size / probes.size];
        probes[i] = {cloud.positions[sample], cloud.footprints[sample]};
    }
};

struct FindFreeCells {
    VolumeView volume;
    Witnesses witnesses;
    Span<Key> keys;
    Span<std::uint64_t> cells;

    MAQUETTE_HD void operator()(int i) const {
        const Brick& brick = volume.bricks[i];
        std::uint64_t bits = 0;
        for (int cell = 0; cell < kBrickCells; ++cell)
            bits |= std::uint64_t{isSeenThrough(volume, witnesses, i, brick, centreOf(cellAt(cell)))} << cell;
        keys[i] = brickKey(brick.level, brick.place);
        cells[i] = bits;
    }
};

struct LookUpFreeCells {
    Span<const Brick> bricks;
    FreeCells known;
    Span<std::uint64_t> cells;

    MAQUETTE_HD void operator()(int i) const { cells[i] = known.of(bricks[i]); }
};

/// A vertex's name is its brick's key, and above it the vertex's rank among those of the brick.
struct NameVertices {
    VolumeView volume;
    Span<const int> homes;
    TileBox box;
    Span<Key> names;
    Span<std::uint8_t> isOwn;

    MAQUETTE_HD void operator()(int vertex) const {
        int first = vertex;
        while (first > 0 && homes[first - 1] == homes[vertex]) --first;
        const Brick& brick = volume.bricks[homes[vertex]];
        names[vertex] = Key(vertex - first) << kBrickKeyBits | brickKey(brick.level, brick.place);
        isOwn[vertex] = box.contains(volume.centreOf(brick)) ? 1 : 0;
    }
};

/// A face is the tile's if its first vertex is.
struct ClaimFaces {
    Span<const Vec3i> faces;
    Span<const std::uint8_t> isOwn;
    Span<std::uint32_t> faceCounts, vertexCounts;
    Span<std::uint8_t> isOfOthers;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        if (isOwn[face.x] != 0)
            faceCounts[i] = vertexCounts[face.x] = vertexCounts[face.y] = vertexCounts[face.z] = 1;
        else
            isOfOthers[face.x] = isOfOthers[face.y] = isOfOthers[face.z] = 1;
    }
};

struct MarkSharedVertices {
    Span<const std::uint32_t> vertexSlots;
    Span<const std::uint8_t> isOfOthers;
    Span<std::uint32_t> counts;
    Span<int> numbersInTile;

    MAQUETTE_HD void operator()(int i) const {
        counts[i] = vertexSlots[i] != vertexSlots[i + 1] && isOfOthers[i] != 0 ? 1 : 0;
        numbersInTile[i] = int(vertexSlots[i]);
    }
};

}  // namespace maquette::surface
