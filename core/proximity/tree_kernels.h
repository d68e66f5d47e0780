#pragma once

#include "core/base/mat.h"
#include "core/proximity/shape_tree.h"
#include "core/surface/grid.h"

namespace maquette::proximity {

inline constexpr int kAxisBits = 21;

/// Each element bounds a share of the points, once they are turned.
struct BoundPoints {
    Span<const Vec3f> points;
    Mat3f turn;
    Span<TreeNode> parts;

    MAQUETTE_HD void operator()(int i) const {
        TreeNode box{turn * points[0], 0, turn * points[0]};
        // Elements side by side read chunks side by side, which suits both a warp and a cache.
        constexpr std::size_t kChunk = 16;
        for (std::size_t first = i * kChunk; first < points.size; first += parts.size * kChunk)
            for (std::size_t k = first; k < minOf(first + kChunk, points.size); ++k)
                box = {lowest(box.low, turn * points[k]), 0, highest(box.high, turn * points[k])};
        parts[i] = box;
    }
};

/// The Morton code of each face's middle, or of each point.
struct CodeItems {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Vec3f low;
    float cellsPerUnit;
    Span<std::uint64_t> codes;
    Span<std::uint32_t> numbers;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f place = faces.empty()
                                ? positions[i]
                                : (positions[faces[i].x] + positions[faces[i].y] + positions[faces[i].z]) / 3;
        std::uint64_t code = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const float cell = minOf(maxOf(0.0f, (place[axis] - low[axis]) * cellsPerUnit), 0x1p21f - 1);
            code |= surface::spreadCoordinate(int(cell) - surface::kBrickBias) << axis;
        }
        codes[i] = code;
        numbers[i] = i;
    }
};

struct GatherCorners {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<const std::uint32_t> given;
    Span<Vec3f> corners;

    MAQUETTE_HD void operator()(int item) const {
        if (faces.empty()) corners[item] = positions[given[item]];
        for (int k = 0; k < 3 && !faces.empty(); ++k)
            corners[3 * std::size_t(item) + k] = positions[faces[given[item]][k]];
    }
};

struct CountChildren {
    Span<const TreeNode> nodes;
    int leafItems;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int i) const { counts[i] = nodes[i].count > leafItems ? 2 : 0; }
};

struct SplitNodes {
    Span<const std::uint64_t> codes;
    Span<const std::uint32_t> places;
    int firstChild;
    bool halves;  ///< Whatever the codes say.
    Span<TreeNode> nodes, children;

    MAQUETTE_HD void operator()(int i) const {
        const int place = int(places[i]), first = nodes[i].first, count = nodes[i].count;
        if (places[i + 1] == places[i]) return;
        const std::uint64_t last = codes[first + count - 1];
        std::uint64_t below = codes[first] ^ last;
        for (int shift = 1; shift < 64; shift *= 2) below |= below >> shift;
        const int left = halves || below == 0
                             ? count / 2
                             : surface::countBelow(codes.subspan(first, count), last & ~(below >> 1));
        children[place] = {{}, first, {}, left};
        children[place + 1] = {{}, first + left, {}, count - left};
        nodes[i] = {{}, firstChild + place, {}, 0};
    }
};

/// One level, whose children are done.
struct BoundNodes {
    Span<const Vec3f> corners;
    std::size_t cornersPerItem;
    int firstNode;
    Span<TreeNode> nodes;

    MAQUETTE_HD void operator()(int i) const {
        TreeNode node = nodes[firstNode + i];
        if (node.count == 0) {
            node.low = lowest(nodes[node.first].low, nodes[node.first + 1].low);
            node.high = highest(nodes[node.first].high, nodes[node.first + 1].high);
        } else {
            node.low = node.high = corners[cornersPerItem * node.first];
        }
        for (std::size_t k = 0; k < cornersPerItem * node.count; ++k) {
            node.low = lowest(node.low, corners[cornersPerItem * node.first + k]);
            node.high = highest(node.high, corners[cornersPerItem * node.first + k]);
        }
        nodes[firstNode + i] = node;
    }
};

}  // namespace maquette::proximity
