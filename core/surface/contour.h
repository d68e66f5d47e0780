#pragma once

#include "core/surface/cube_cases.h"
#include "core/surface/volume.h"

// Marching cubes on the dual of the octree: a cube joins the centres of the leaves around a corner, and
// collapses in part where levels meet, so there are no cracks. A vertex lies between two leaves of opposite
// sign, and belongs to the finer of them or, if they are alike, to the lower.
namespace maquette::surface {

struct Contour {
    Buffer<Vec3f> positions;
    Buffer<int> homes;  ///< For each vertex, the brick that it belongs to.
    Buffer<Vec3i> faces;
};

/// Takes `finestLevel` for the finest, and reads no distance below it.
[[nodiscard]] Contour extractContour(Backend& backend, const Volume& volume, int finestLevel);

/// The leaves in and around one brick: 6×6×6 places, x fastest.
struct Tile {
    enum Kind : std::uint8_t { kInside = 1, kOwnLevel = 2, kCoarser = 4 };
    static constexpr int kPlaces = 216;

    int cells[kPlaces];
    std::uint8_t kinds[kPlaces];  ///< 0 where the leaves are finer, or the volume ends.
    bool crossed = false;         ///< Whether it has leaves of both signs.

    static MAQUETTE_HD int placeOf(Vec3i cell) { return 43 + cell.x + 6 * cell.y + 36 * cell.z; }
    static MAQUETTE_HD int stride(int axis) { return axis == 0 ? 1 : (axis == 1 ? 6 : 36); }

    MAQUETTE_HD Tile(const VolumeView& volume, const Brick& brick, int finestLevel) {
        const Vec3i inParent = octantAt(octantIndex(brick.place)) * 4;
        unsigned present = 0;
        for (int z = -1, place = 0; z <= 4; ++z) {
            for (int y = -1; y <= 4; ++y) {
                for (int x = -1; x <= 4; ++x, ++place) {
                    const Vec3i at{x, y, z};
                    int cell = VolumeView::cellNear(brick, at), kind = kOwnLevel;
                    if (cell < 0 && brick.parent >= 0) {
                        cell =
                            VolumeView::cellNear(volume.bricks[brick.parent], shiftedDown(inParent + at, 1));
                        kind = kCoarser;
                    } else if (cell < 0 ||
                               (brick.level > finestLevel &&
                                volume.bricks[cell / kBrickCells].children[octantIndex(shiftedDown(at, 1))] >=
                                    0)) {
                        kind = 0;
                    }
                    if (kind != 0) {
                        const int inside = volume.distances[cell] < 0 ? 1 : 0;
                        kind |= inside;
                        present |= 1U << inside;
                    }
                    cells[place] = cell;
                    kinds[place] = std::uint8_t(kind);
                }
            }
        }
        crossed = present == 3;
    }

    /// The sides of a cell that hold its vertices: bit `2 * axis` for the lower side, the next for the upper.
    MAQUETTE_HD unsigned crossedSides(int place) const {
        if ((kinds[place] & kOwnLevel) == 0) return 0;
        const int opposite = ~kinds[place] & kInside;
        unsigned sides = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const int below = kinds[place - stride(axis)], above = kinds[place + stride(axis)];
            if (below == (kCoarser | opposite)) sides |= 1U << 2 * axis;
            if (above != 0 && (above & kInside) == opposite) sides |= 2U << 2 * axis;
        }
        return sides;
    }
};

/// What the contour's kernels share. They run over the bricks from `firstBrick` on.
struct ContourInput {
    VolumeView volume;
    int finestLevel, firstBrick;
    Span<const CubeCase> cases;
};

/// For each cell, its crossed sides in the low 6 bits and, above them, the vertices before it in its brick.
using Crossings = std::uint16_t;

/// The cubes of one brick: those around the corners at which it has the first leaf of its level.
struct CubeWalk {
    const Tile& tile;
    Span<const CubeCase> cases;

    /// A vertex, as `8 * cell + side`, in 64 bits since cells use 31.
    MAQUETTE_HD std::int64_t vertexOn(int cube, int edge) const {
        const int axis = edge / 8, corner = edge % 8;
        const int lower = cube + (corner & 1) + 3 * (corner & 2) + 9 * (corner & 4),
                  upper = lower + Tile::stride(axis);
        const bool toLower =
            (tile.kinds[lower] & Tile::kOwnLevel) != 0 || (tile.kinds[upper] & Tile::kOwnLevel) == 0;
        return 8 * std::int64_t{tile.cells[toLower ? lower : upper]} + 2 * axis + (toLower ? 1 : 0);
    }

    /// Calls `emit(a, b, c)` for each triangle that has three different vertices.
    template <class Emit>
    MAQUETTE_HD void visit(int brick, Emit&& emit) const {
        for (int k = 0; k < 125; ++k) {
            const int cube = k % 5 + 6 * (k / 5 % 5) + 36 * (k / 25);
            int inside = 0, owner = -1;
            bool whole = true;
            MAQUETTE_UNROLL
            for (int corner = 7; corner >= 0; --corner) {
                const int place = cube + (corner & 1) + 3 * (corner & 2) + 9 * (corner & 4),
                          kind = tile.kinds[place];
                inside |= (kind & Tile::kInside) << corner;
                whole &= kind != 0;
                owner = (kind & Tile::kOwnLevel) != 0 ? place : owner;
            }
            if (inside == 0 || inside == 255 || !whole || owner < 0 ||
                tile.cells[owner] / kBrickCells != brick)
                continue;
            const CubeCase& shape = cases[inside];
            for (int t = 0; t < shape.triangleCount; ++t) {
                const std::int64_t a = vertexOn(cube, shape.edges[t][0]),
                                   b = vertexOn(cube, shape.edges[t][1]),
                                   c = vertexOn(cube, shape.edges[t][2]);
                if (a != b && b != c && c != a) emit(a, b, c);
            }
        }
    }
};

struct CountContour {
    ContourInput input;
    Span<Crossings> crossings;
    Span<std::uint32_t> vertexCounts, faceCounts;

    MAQUETTE_HD void operator()(int i) const {
        const int brick = input.firstBrick + i;
        const Tile tile(input.volume, input.volume.bricks[brick], input.finestLevel);
        if (!tile.crossed) return;
        unsigned vertices = 0, faces = 0;
        for (int cell = 0; cell < kBrickCells; ++cell) {
            const unsigned sides = tile.crossedSides(Tile::placeOf(cellAt(cell)));
            crossings[brick * kBrickCells + cell] = Crossings(vertices << 6 | sides);
            vertices += bitCount(sides);
        }
        CubeWalk{tile, input.cases}.visit(brick, [&](auto, auto, auto) { ++faces; });
        vertexCounts[brick] = vertices;
        faceCounts[brick] = faces;
    }
};

struct WriteContour {
    ContourInput input;
    Span<const Crossings> crossings;
    Span<const std::uint32_t> vertexSlots, faceSlots;
    Span<Vec3f> positions;
    Span<int> homes;
    Span<Vec3i> faces;

    MAQUETTE_HD int indexOf(std::int64_t vertex) const {
        const unsigned entry = crossings[vertex / 8];
        return int(vertexSlots[vertex / 8 / kBrickCells] + (entry >> 6)) +
               bitCount(entry & ((1U << vertex % 8) - 1));
    }

    MAQUETTE_HD Vec3f position(const Tile& tile, const Brick& brick, Vec3i cell, int side) const {
        constexpr float kMinShare = 0.03f;  // Keeps the vertices around one leaf apart.
        const Vec3i beyond = cell + octantAt(1 << side / 2) * (side % 2 == 0 ? -1 : 1),
                    corner = brick.place * 4;
        const int other = Tile::placeOf(beyond);
        const bool coarser = (tile.kinds[other] & Tile::kCoarser) != 0;
        const float here = input.volume.distances[tile.cells[Tile::placeOf(cell)]];
        const float there = input.volume.distances[tile.cells[other]] * (coarser ? 2.0f : 1.0f);
        const Vec3f from = centreOf(cell),
                    to = coarser ? centreOf(shiftedDown(beyond, 1)) * 2 : centreOf(beyond);
        const Vec3f local = from + (to - from) * clampTo(here / (here - there), kMinShare, 1 - kMinShare);
        return input.volume.grid.origin +
               (corner.as<float>() + local) * input.volume.grid.cellSize(brick.level);
    }

    MAQUETTE_HD void operator()(int i) const {
        const int index = input.firstBrick + i;
        std::uint32_t vertex = vertexSlots[index], face = faceSlots[index];
        if (vertex == vertexSlots[index + 1] && face == faceSlots[index + 1]) return;
        const Brick& brick = input.volume.bricks[index];
        const Tile tile(input.volume, brick, input.finestLevel);
        for (int cell = 0; cell < kBrickCells; ++cell) {
            for (unsigned sides = crossings[index * kBrickCells + cell] & 63; sides != 0;
                 sides &= sides - 1) {
                positions[vertex] = position(tile, brick, cellAt(cell), lowestBit(sides));
                homes[vertex++] = index;
            }
        }
        CubeWalk{tile, input.cases}.visit(index, [&](std::int64_t a, std::int64_t b, std::int64_t c) {
            faces[face++] = {indexOf(a), indexOf(b), indexOf(c)};
        });
    }
};

}  // namespace maquette::surface
