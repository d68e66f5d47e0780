#pragma once

#include "core/proximity/shape_tree.h"

// Where rays meet the faces of a tree.
namespace maquette::proximity {

struct FaceHit {
    int face = -1;  ///< Among those that the tree was given; -1 for none.
    Vec3f weights;  ///< Of its corners.
};

/// With `IsLine` it finds the nearest face on either side that looks along the direction, and without it any
/// face ahead.
template <bool IsLine>
class RaySearch {
public:
    MAQUETTE_HD RaySearch(Vec3f origin, Vec3f direction, float reach)
        : origin_(origin), direction_(direction), reach_(reach) {
        const auto invert = [](float value) { return std::abs(value) > 1e-20f ? 1 / value : 1e20f; };
        inverse_ = {invert(direction.x), invert(direction.y), invert(direction.z)};
    }

    MAQUETTE_HD FaceHit run(const ShapeView& shape) {
        int waiting[kTreeDepth];
        float gaps[kTreeDepth];
        for (int count = 0, index = 0;;) {
            const int first = shape.nodes[index].first, items = shape.nodes[index].count;
            if (items == 0) {
                const float left = gapTo(shape.nodes[first]), right = gapTo(shape.nodes[first + 1]);
                if (maxOf(left, right) < reach_) {
                    waiting[count] = first + int(left <= right);
                    gaps[count++] = maxOf(left, right);
                }
                index = first + int(left > right);
                if (minOf(left, right) < reach_) continue;
            }
            for (int item = first; item < first + items; ++item) meet(shape.triangle(item), item);
            while (count > 0 && gaps[count - 1] >= reach_) --count;
            if (count == 0) break;
            index = waiting[--count];
        }
        if (hit_.face >= 0) hit_.face = int(shape.given[hit_.face]);
        return hit_;
    }

private:
    /// Faces overlap by this share of their size, so that no ray slips between two.
    static constexpr float kOverlap = 1e-3f;

    MAQUETTE_HD float gapTo(const TreeNode& box) const {
        const Vec3f p = box.low - origin_, q = box.high - origin_;
        const Vec3f first{p.x * inverse_.x, p.y * inverse_.y, p.z * inverse_.z};
        const Vec3f second{q.x * inverse_.x, q.y * inverse_.y, q.z * inverse_.z};
        const Vec3f in = lowest(first, second), out = highest(first, second);
        const float enters = maxOf(in.x, maxOf(in.y, in.z)), leaves = minOf(out.x, minOf(out.y, out.z));
        if (enters > leaves || (!IsLine && leaves < 0)) return HUGE_VALF;
        return maxOf(0.0f, maxOf(enters, -leaves));
    }

    MAQUETTE_HD void meet(const Triangle& face, int item) {
        const Vec3f ab = face.b - face.a, ac = face.c - face.a, offset = origin_ - face.a;
        const Vec3f normal = cross(ab, ac), across = cross(direction_, offset);
        const float facing = dot(direction_, normal);
        if (IsLine ? facing <= 0 : facing == 0) return;
        const float share = 1 / facing, s = dot(across, ac) * share, t = -dot(across, ab) * share;
        const float ahead = -dot(offset, normal) * share;
        if (!(s >= -kOverlap && t >= -kOverlap && s + t <= 1 + kOverlap && std::abs(ahead) < reach_)) return;
        if (!IsLine && ahead <= 0) return;
        hit_ = {item, {1 - s - t, s, t}};
        reach_ = IsLine ? std::abs(ahead) : 0;
    }

    Vec3f origin_, direction_, inverse_;
    float reach_;
    FaceHit hit_;
};

/// The nearest face on the line, ahead or behind, that looks the way of the unit vector.
MAQUETTE_HD FaceHit faceAlong(const ShapeView& shape, Vec3f point, Vec3f direction, float reach) {
    return RaySearch<true>(point, direction, reach).run(shape);
}

MAQUETTE_HD bool isRayBlocked(const ShapeView& shape, Vec3f point, Vec3f direction, float reach) {
    return RaySearch<false>(point, direction, reach).run(shape).face >= 0;
}

/// The nearest place of the shape, in the same form.
MAQUETTE_HD FaceHit faceNearest(const ShapeView& shape, Vec3f point) {
    const Foot foot = shape.nearest(point);
    if (foot.item < 0) return {};
    const Triangle face = shape.triangle(foot.item);
    const Vec3f offset = point - face.a + foot.offset, normal = face.areaVector();
    const float whole = squaredNorm(normal);
    const float s = whole > 0 ? clampTo(dot(cross(offset, face.c - face.a), normal) / whole, 0.0f, 1.0f) : 0;
    const float t = whole > 0 ? clampTo(dot(cross(face.b - face.a, offset), normal) / whole, 0.0f, 1 - s) : 0;
    return {int(shape.given[foot.item]), {1 - s - t, s, t}};
}

}  // namespace maquette::proximity
