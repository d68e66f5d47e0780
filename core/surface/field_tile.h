#pragma once

#include "core/surface/volume.h"

// A level is solved a stretch of its bricks at a time. Each tile also takes in a halo of the bricks around
// it, wide enough that its own get exactly the values that they would in one whole solve.
namespace maquette::surface {

inline constexpr int kHaloBricks = 2;

struct TileBrick {
    int brick = 0;  ///< In the volume.
    bool isOwn = false;
    int neighbours[27] = {};  ///< In the tile, or -1.
};

/// Bricks of one level, by their indices in the volume.
struct BrickRange {
    int begin = 0, end = 0;

    MAQUETTE_HD bool contains(int brick) const { return brick >= begin && brick < end; }
};

/// `own` and its halo, in the volume's order.
[[nodiscard]] Buffer<TileBrick> makeTile(Backend& backend, const Volume& volume, int level, BrickRange own);

/// Marks the level's bricks that touch the tile's own, or one that `inner` marks if it is not empty.
struct GrowTile {
    Span<const Brick> bricks;
    int firstBrick;
    BrickRange own;
    Span<const std::uint32_t> inner;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int i) const {
        bool touches = own.contains(firstBrick + i);
        for (int k = 0; k < 27 && !touches; ++k) {
            const int other = bricks[firstBrick + i].neighbours[k];
            touches = inner.empty() ? own.contains(other) : other >= 0 && inner[other - firstBrick] != 0;
        }
        marks[i] = touches ? 1 : 0;
    }
};

/// Runs over the 27 neighbours of each of the level's bricks.
struct ListTile {
    Span<const Brick> bricks;
    int firstBrick;
    BrickRange own;
    Span<const std::uint32_t> slots;
    Span<TileBrick> tile;

    MAQUETTE_HD int slotOf(int brick) const {
        const int i = brick - firstBrick;
        return brick < 0 || slots[i] == slots[i + 1] ? -1 : int(slots[i]);
    }
    MAQUETTE_HD void operator()(int i) const {
        const int brick = firstBrick + i / 27, slot = slotOf(brick);
        if (slot < 0) return;
        tile[slot].neighbours[i % 27] = slotOf(bricks[brick].neighbours[i % 27]);
        if (i % 27 != 0) return;
        tile[slot].brick = brick;
        tile[slot].isOwn = own.contains(brick);
    }
};

}  // namespace maquette::surface
