#pragma once

#include "core/surface/volume.h"

// Lays bricks around the samples, from the finest level up, and links them.
namespace maquette::surface {

/// It has no room for distances.
[[nodiscard]] Volume layBricks(Backend& backend, const SortedSamples& samples);
/// The distances are left for `solveLevel`.
[[nodiscard]] Volume buildVolume(Backend& backend, const SortedSamples& samples);

/// Names the bricks that one level needs, with repeats: those within two cells of its clusters, or of the
/// bricks of the level below. Runs over both, clusters first; while `keys` is empty it only counts.
struct ProposeBricks {
    int level;
    Span<const Key> clusterKeys;
    Span<const Cluster> clusters;
    Span<const Key> finerBricks;
    Span<std::uint32_t> slots;
    Span<Key> keys;

    /// A bit for each of the 8 neighbours, the brick itself included, that meet at one of its corners.
    static MAQUETTE_HD unsigned around(Vec3i octant) {
        return 0x361bU << (octant.x + 3 * octant.y + 9 * octant.z);
    }
    MAQUETTE_HD unsigned aroundClusters(int i) const {
        constexpr float kMinArea = 1;  // Stray samples wait for a coarser level.
        const Key brick = clusterKeys[i] >> 6;
        if (i > 0 && clusterKeys[i - 1] >> 6 == brick) return 0;
        unsigned wanted = 0;
        float area = 0;
        for (; i < clusterKeys.count() && clusterKeys[i] >> 6 == brick; ++i) {
            wanted |= around(shiftedDown(cellAt(int(clusterKeys[i] & 63)), 1));
            area += clusters[i].area;
        }
        return area >= kMinArea ? wanted : 0;
    }
    MAQUETTE_HD unsigned aroundSiblings(int i) const {
        const Key family = finerBricks[i] >> 3;
        if (i > 0 && finerBricks[i - 1] >> 3 == family) return 0;
        unsigned wanted = 0;
        for (; i < finerBricks.count() && finerBricks[i] >> 3 == family; ++i)
            wanted |= around(octantAt(int(finerBricks[i] & 7)));
        return wanted;
    }
    MAQUETTE_HD void operator()(int i) const {
        const int finer = i - clusterKeys.count();
        if (keys.empty()) {
            slots[i] = bitCount(finer < 0 ? aroundClusters(i) : aroundSiblings(finer));
        } else if (slots[i] != slots[i + 1]) {
            const Vec3i place =
                finer < 0 ? brickOf(clusterKeys[i] >> 6) : shiftedDown(brickOf(finerBricks[finer]), 1);
            std::uint32_t slot = slots[i];
            for (unsigned bits = finer < 0 ? aroundClusters(i) : aroundSiblings(finer); bits != 0;
                 bits &= bits - 1)
                keys[slot++] = brickKey(level, place + neighbourAt(lowestBit(bits)));
        }
    }
};

/// The sorted keys of one level's bricks.
struct BrickIndex {
    Span<const Key> keys;
    int first = 0;

    MAQUETTE_HD int find(Key key) const {
        const int i = countBelow(keys, key);
        return i < keys.count() && keys[i] == key ? first + i : -1;
    }
};

/// Fills in all but the neighbours, and enters each brick in its parent, which must be done already.
struct PlaceBricks {
    BrickIndex own, coarser;
    Span<const Key> clusterKeys;
    Span<Brick> bricks;

    MAQUETTE_HD void operator()(int i) const {
        const Key key = own.keys[i];
        Brick& brick = bricks[own.first + i];
        brick.level = levelOfBrick(key);
        brick.place = brickOf(key);
        brick.parent = coarser.find(brickKey(brick.level + 1, shiftedDown(brick.place, 1)));
        if (brick.parent >= 0) bricks[brick.parent].children[octantIndex(brick.place)] = own.first + i;
        for (int& child : brick.children) child = -1;
        brick.firstCluster = countBelow(clusterKeys, key << 6);
        brick.occupied = 0;
        for (int k = brick.firstCluster; k < clusterKeys.count() && clusterKeys[k] >> 6 == key; ++k)
            brick.occupied |= 1ULL << (clusterKeys[k] & 63);
    }
};

/// Finds neighbours among the children of the parent's neighbours; only the top level has to search.
struct LinkBricks {
    BrickIndex own;
    Span<Brick> bricks;

    MAQUETTE_HD void operator()(int i) const {
        Brick& brick = bricks[own.first + i / 27];
        const Vec3i place = brick.place + neighbourAt(i % 27);
        if (brick.parent < 0) {
            brick.neighbours[i % 27] = own.find(brickKey(brick.level, place));
            return;
        }
        const Brick& parent = bricks[brick.parent];
        const int uncle = parent.neighbours[neighbourIndex(shiftedDown(place, 1) - parent.place)];
        brick.neighbours[i % 27] = bricks[uncle].children[octantIndex(place)];
    }
};

}  // namespace maquette::surface
