#pragma once

#include <cstdint>

#include "core/base/span.h"
#include "core/base/vec.h"

// The volume is an octree of bricks of 4×4×4 cells. Level 0 is the finest, and each level doubles the cell.
// Keys sort by level, then along a Morton curve of bricks, then by the cell within its brick.
namespace maquette::surface {

using Key = std::uint64_t;

inline constexpr int kLevels = 15;
inline constexpr int kBrickCells = 64;
inline constexpr int kBrickKeyBits = 55, kCellKeyBits = 61;
inline constexpr int kBrickBias = 1 << 16;
inline constexpr int kMaxCell = (1 << 18) - 64;  ///< The largest coordinate that has room for neighbours.

struct Grid {
    Vec3f origin;
    float finestCell = 1;

    MAQUETTE_HD float cellSize(int level) const { return finestCell * float(1 << level); }
    MAQUETTE_HD Vec3f inCells(Vec3f point, int level) const { return (point - origin) / cellSize(level); }
};

MAQUETTE_HD int bitCount(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/// Requires a bit to be set.
MAQUETTE_HD int lowestBit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll(static_cast<long long>(bits)) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

MAQUETTE_HD Vec3i floorOf(Vec3f p) {
    return {int(std::floor(p.x)), int(std::floor(p.y)), int(std::floor(p.z))};
}

/// Divides by a power of two, rounding down.
MAQUETTE_HD Vec3i shiftedDown(Vec3i p, int bits) {
    return {p.x >> bits, p.y >> bits, p.z >> bits};
}

MAQUETTE_HD Vec3i allAxes(int value) {
    return {value, value, value};
}

MAQUETTE_HD Vec3f centreOf(Vec3i cell) {
    return cell.as<float>() + Vec3f{0.5f, 0.5f, 0.5f};
}

/// Numbers the cells of a brick, x fastest. Coordinates wrap around.
MAQUETTE_HD int cellIndex(Vec3i cell) {
    return (cell.x & 3) | (cell.y & 3) << 2 | (cell.z & 3) << 4;
}

MAQUETTE_HD Vec3i cellAt(int index) {
    return {index & 3, index >> 2 & 3, index >> 4 & 3};
}

/// Numbers the corners of a cube or the children of a brick, x fastest. Coordinates wrap around.
MAQUETTE_HD int octantIndex(Vec3i p) {
    return (p.x & 1) | (p.y & 1) << 1 | (p.z & 1) << 2;
}

MAQUETTE_HD Vec3i octantAt(int index) {
    return {index & 1, index >> 1 & 1, index >> 2};
}

/// Numbers the 27 offsets from -1 to 1, x fastest.
MAQUETTE_HD int neighbourIndex(Vec3i offset) {
    return 13 + offset.x + 3 * offset.y + 9 * offset.z;
}

MAQUETTE_HD Vec3i neighbourAt(int index) {
    return {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
}

/// Puts two zeros between the bits of a brick's coordinate.
MAQUETTE_HD Key spreadCoordinate(int coordinate) {
    Key bits = unsigned(coordinate + kBrickBias);
    bits = (bits | bits << 32) & 0x001f00000000ffffULL;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffULL;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
    return (bits | bits << 2) & 0x1249249249249249ULL;
}

MAQUETTE_HD int gatherCoordinate(Key bits) {
    bits &= 0x0001249249249249ULL;
    bits = (bits | bits >> 2) & 0x10c30c30c30c30c3ULL;
    bits = (bits | bits >> 4) & 0x100f00f00f00f00fULL;
    bits = (bits | bits >> 8) & 0x001f0000ff0000ffULL;
    bits = (bits | bits >> 16) & 0x001f00000000ffffULL;
    return int((bits | bits >> 32) & 0x1ffff) - kBrickBias;
}

MAQUETTE_HD Key brickKey(int level, Vec3i brick) {
    return Key(level) << 51 | spreadCoordinate(brick.x) | spreadCoordinate(brick.y) << 1 |
           spreadCoordinate(brick.z) << 2;
}

MAQUETTE_HD int levelOfBrick(Key key) {
    return int(key >> 51);
}

MAQUETTE_HD Vec3i brickOf(Key key) {
    return {gatherCoordinate(key), gatherCoordinate(key >> 1), gatherCoordinate(key >> 2)};
}

MAQUETTE_HD Key cellKey(int level, Vec3i cell) {
    return brickKey(level, shiftedDown(cell, 2)) << 6 | Key(cellIndex(cell));
}

MAQUETTE_HD Vec3i cellOf(Key key) {
    return brickOf(key >> 6) * 4 + cellAt(int(key & 63));
}

/// The number of sorted keys that are less than `key`.
MAQUETTE_HD int countBelow(Span<const Key> keys, Key key) {
    int low = 0, high = keys.count();
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

}  // namespace maquette::surface
