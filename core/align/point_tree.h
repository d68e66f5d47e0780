#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/vec.h"

namespace maquette::align {

struct Box {
    Vec3f low, high;

    MAQUETTE_HD float squaredDistance(Vec3f point) const {
        return squaredNorm(highest(highest(low - point, point - high), Vec3f{}));
    }
};

/// A balanced k-d tree without pointers. Node 1 is the root, node n has the children 2n and 2n + 1, and the
/// leaves share the points evenly, in order. Unlike a grid, it suits any density and any unit.
struct TreeView {
    Span<const Vec3f> points;
    Span<const Box> boxes;
    int depth = 0;

    /// Calls `visitor(index, squaredDistance)` for points within `visitor.squaredReach`, which may shrink.
    template <class Visitor>
    MAQUETTE_HD void visit(Vec3f query, Visitor& visitor) const {
        constexpr int kDeepest = 30;
        int waiting[kDeepest];
        float distances[kDeepest];
        int count = 0, node = 1;
        float distance = boxes[1].squaredDistance(query);
        while (true) {
            if (distance < visitor.squaredReach && node >> depth == 0) {
                const float left = boxes[2 * node].squaredDistance(query),
                            right = boxes[2 * node + 1].squaredDistance(query);
                node = 2 * node + (right < left ? 1 : 0);
                distance = minOf(left, right);
                waiting[count] = node ^ 1;
                distances[count] = maxOf(left, right);
                count += maxOf(left, right) < visitor.squaredReach ? 1 : 0;
                continue;
            }
            if (distance < visitor.squaredReach) {
                const std::size_t leaf = node - (1 << depth);
                const int end = int((leaf + 1) * points.size >> depth);
                for (int i = int(leaf * points.size >> depth); i < end; ++i)
                    if (const float d = squaredNorm(points[i] - query); d < visitor.squaredReach)
                        visitor(i, d);
            }
            if (count == 0) return;
            node = waiting[--count];
            distance = distances[count];
        }
    }

    struct Nearest {
        float squaredReach;
        int index = -1;
        MAQUETTE_HD void operator()(int i, float squaredDistance) {
            index = i;
            squaredReach = squaredDistance;
        }
    };

    /// -1 if there is no point within `reach`.
    MAQUETTE_HD int nearest(Vec3f query, float reach = 1e18f) const {
        Nearest found{reach * reach};
        visit(query, found);
        return found.index;
    }
};

/// A visitor that keeps the `K` nearest points, nearest first.
template <int K>
struct Neighbours {
    float squaredReach = 1e36f;
    int count = 0;
    int indices[K];
    float squaredDistances[K];

    MAQUETTE_HD void operator()(int index, float squaredDistance) {
        int at = count < K ? count++ : K - 1;
        for (; at > 0 && squaredDistances[at - 1] > squaredDistance; --at) {
            indices[at] = indices[at - 1];
            squaredDistances[at] = squaredDistances[at - 1];
        }
        indices[at] = index;
        squaredDistances[at] = squaredDistance;
        if (count == K) squaredReach = squaredDistances[K - 1];
    }
};

/// A tree in host memory, where it is built.
struct PointTree {
    std::vector<Vec3f> points;  ///< In the tree's order: every nth of them is an even sample.
    std::vector<int> order;     ///< For each, its place among the points that were given.
    std::vector<Box> boxes;
    int depth = 0;

    PointTree() = default;
    explicit PointTree(const std::vector<Vec3f>& given);
    /// For the host alone.
    [[nodiscard]] TreeView view() const {
        return {{points.data(), points.size()}, {boxes.data(), boxes.size()}, depth};
    }

    template <class T>
    [[nodiscard]] std::vector<T> inOrder(const std::vector<T>& given) const {
        std::vector<T> values(given.empty() ? 0 : order.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = given[order[i]];
        return values;
    }
};

struct SurfaceView {
    TreeView tree;
    Span<const Vec3f> normals;
    Span<const float> spacings;

    MAQUETTE_HD int count() const { return tree.points.count(); }
};

/// Points with their tree, normals and distances to their neighbours, in a back end's memory.
struct Surface {
    Buffer<Vec3f> points, normals;
    Buffer<float> spacings;
    Buffer<Box> boxes;
    int depth = 0;

    Surface() = default;
    /// The normals and spacings are left to be filled.
    Surface(Backend& backend, const PointTree& tree);
    [[nodiscard]] SurfaceView view() const { return {{points, boxes, depth}, normals, spacings}; }
};

}  // namespace maquette::align
