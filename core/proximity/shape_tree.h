#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/vec.h"

// Finds the faces or points near a place. The tree is built on the back end, so it suits millions.
namespace maquette::proximity {

struct alignas(16) TreeNode {
    Vec3f low;
    int first = 0;  ///< A leaf's first item, or else the first of the two children.
    Vec3f high;
    int count = 0;  ///< Of a leaf's items; 0 for any other node.

    MAQUETTE_HD float squaredDistance(Vec3f point) const {
        return squaredNorm(highest(highest(low - point, point - high), Vec3f{}));
    }
};

/// No path from the root is longer.
inline constexpr int kTreeDepth = 64;

struct Triangle {
    Vec3f a, b, c;

    /// Twice the area, along the normal.
    MAQUETTE_HD Vec3f areaVector() const { return cross(b - a, c - a); }

    MAQUETTE_HD float angleAt(int corner) const {
        const Vec3f tip = corner == 0 ? a : corner == 1 ? b : c;
        return std::atan2(norm(areaVector()), dot((corner == 0 ? b : a) - tip, (corner == 2 ? b : c) - tip));
    }

    struct Place {
        Vec3f offset;     ///< From the point to it.
        int corner = -1;  ///< -1 if it is none.
    };

    /// The triangle may have no area.
    MAQUETTE_HD Place nearestTo(Vec3f point) const {
        constexpr float kLeastSquaredSine = 1e-10f;  // Below it, the normal is rounding noise.
        const Vec3f starts[3] = {a - point, b - point, c - point}, edges[3] = {b - a, c - b, a - c};
        const Vec3f normal = cross(edges[0], edges[1]);
        const float area = squaredNorm(normal);
        const bool isLine =
            !(area > kLeastSquaredSine * square(maxOf(squaredNorm(edges[0]), squaredNorm(edges[1]))));
        Place best{isLine ? starts[0] : normal * (dot(normal, starts[0]) / area)};
        float least = HUGE_VALF;
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k) {
            if (!isLine && dot(cross(starts[k], edges[k]), normal) >= 0) continue;
            const float length = squaredNorm(edges[k]);
            const float along = length > 0 ? clampTo(-dot(starts[k], edges[k]) / length, 0.0f, 1.0f) : 0;
            if (const Vec3f offset = starts[k] + edges[k] * along; squaredNorm(offset) < least) {
                least = squaredNorm(offset);
                best = {offset, along == 0 ? k : along == 1 ? (k + 1) % 3 : -1};
            }
        }
        return best;
    }
};

/// The place of a shape that is nearest to a point.
struct Foot {
    int item = -1;   ///< -1 if there is none within reach.
    Vec3f offset;    ///< From the point to it.
    float side = 0;  ///< Positive before the faces, negative behind them, and 0 for a cloud.
};

/// Items are numbered in the tree's order.
struct ShapeView {
    Span<const TreeNode> nodes;
    Span<const Vec3f> corners;        ///< Three for each face, or one for each point.
    Span<const std::uint32_t> given;  ///< For each item, its place among those that were given.

    MAQUETTE_HD bool hasFaces() const { return corners.size != given.size; }
    MAQUETTE_HD Triangle triangle(int item) const {
        const Vec3f* const own = &corners[3 * std::size_t(item)];
        return {own[0], own[1], own[2]};
    }

    /// Calls `visitor(item)` for all that may lie within `visitor.squaredReach`, which may shrink; the nearer
    /// tend to come first.
    template <class Visitor>
    MAQUETTE_HD void visit(Vec3f query, Visitor& visitor) const {
        int waiting[kTreeDepth];
        float distances[kTreeDepth];
        int count = 0, index = 0;
        float distance = nodes[0].squaredDistance(query);
        while (true) {
            if (distance <= visitor.squaredReach) {
                const int first = nodes[index].first, items = nodes[index].count;
                if (items == 0) {
                    const float left = nodes[first].squaredDistance(query),
                                right = nodes[first + 1].squaredDistance(query);
                    index = first + (right < left ? 1 : 0);
                    distance = minOf(left, right);
                    waiting[count] = first + (right < left ? 0 : 1);
                    distances[count] = maxOf(left, right);
                    count += maxOf(left, right) <= visitor.squaredReach ? 1 : 0;
                    continue;
                }
                for (int item = first; item < first + items; ++item) visitor(item);
            }
            if (count == 0) return;
            index = waiting[--count];
            distance = distances[count];
        }
    }

    /// The faces that share the nearest edge or corner vote on the side, each with its angle there. They are
    /// known by their equal distances, so they need not be joined.
    struct NearestFace {
        static constexpr float kTie = 1 + 1e-4f;
        const ShapeView& shape;
        Vec3f query;
        float squaredReach;
        float least = HUGE_VALF;
        Foot foot;

        MAQUETTE_HD void operator()(int item) {
            const Triangle face = shape.triangle(item);
            const Triangle::Place place = face.nearestTo(query);
            const float distance = squaredNorm(place.offset);
            if (distance > squaredReach) return;
            if (distance * kTie < least) foot.side = 0;
            foot.side -= dot(place.offset, normalized(face.areaVector())) *
                         (place.corner < 0 ? float(kPi) : face.angleAt(place.corner));
            if (distance >= least) return;
            least = distance;
            squaredReach = distance * kTie;
            foot.item = item;
            foot.offset = place.offset;
        }
    };

    struct NearestPoint {
        const ShapeView& shape;
        Vec3f query;
        float squaredReach;
        Foot foot;

        MAQUETTE_HD void operator()(int item) {
            const Vec3f offset = shape.corners[item] - query;
            if (squaredNorm(offset) >= squaredReach) return;
            squaredReach = squaredNorm(offset);
            foot = {item, offset};
        }
    };

    MAQUETTE_HD Foot nearest(Vec3f query, float reach = 1e18f) const {
        if (hasFaces()) {
            NearestFace found{*this, query, reach * reach};
            visit(query, found);
            return found.foot;
        }
        NearestPoint found{*this, query, reach * reach};
        visit(query, found);
        return found.foot;
    }
};

/// Splits the items where their Morton codes first differ, level by level. A node's children come after it.
class ShapeTree {
public:
    /// Over the faces or, if there are none, over the positions, of which there must be some.
    ShapeTree(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces);

    [[nodiscard]] ShapeView view() const { return {nodes_, corners_, given_}; }
    /// The first node of each level from the root down, and then the number of nodes.
    [[nodiscard]] const std::vector<int>& levels() const { return levels_; }

private:
    Buffer<TreeNode> nodes_;
    Buffer<Vec3f> corners_;
    Buffer<std::uint32_t> given_;
    std::vector<int> levels_{0};
};

/// The numbers of the points, in an order in which neighbours mostly follow each other.
[[nodiscard]] Buffer<std::uint32_t> neighbourlyOrder(Backend& backend, Span<const Vec3f> points);

}  // namespace maquette::proximity
