#pragma once

#include "core/proximity/shape_tree.h"

// How often a mesh winds around a point: 1 inside a closed one and 0 outside. Across a hole it passes
// smoothly from one to the other, so the level of a half closes the hole.
namespace maquette::solid {

using proximity::ShapeView;
using proximity::TreeNode;
using proximity::Triangle;

inline constexpr float kHalf = 0.5f;

/// What a node's faces look like from afar.
struct alignas(16) Dipole {
    Vec3f centre;
    float squaredRadius = 0;
    Vec3f areaVector;
    float area = 0;
};

/// One level of the tree, whose children are done.
struct SumDipoles {
    ShapeView shape;
    int firstNode;
    Span<Dipole> dipoles;

    MAQUETTE_HD void operator()(int i) const {
        const TreeNode node = shape.nodes[firstNode + i];
        Dipole sum;
        for (int k = 0; k < (node.count == 0 ? 2 : node.count); ++k) {
            Dipole part;
            if (node.count == 0) {
                part = dipoles[node.first + k];
            } else {
                const Triangle face = shape.triangle(node.first + k);
                part = {(face.a + face.b + face.c) / 3, 0, face.areaVector() / 2,
                        norm(face.areaVector()) / 2};
            }
            sum.centre += (part.centre - node.low) * part.area;
            sum.areaVector += part.areaVector;
            sum.area += part.area;
        }
        sum.centre = node.low + (sum.area > 0 ? sum.centre / sum.area : Vec3f{});
        sum.squaredRadius = squaredNorm(highest(sum.centre - node.low, node.high - sum.centre));
        dipoles[firstNode + i] = sum;
    }
};

/// A node gives way to its dipole between these distances, counted in its radius. Doing so by degrees keeps
/// the error smooth, and with it the surface across a hole.
struct Accuracy {
    float near, far;
};

struct Winding {
    ShapeView shape;
    Span<const Dipole> dipoles;
    /// Adds the mesh's mirror image under z = 0, which draws a rim just above that plane down to it.
    bool hasFloor = false;

    /// Good to a few hundredths, which tells the side wherever the value is not near a half.
    MAQUETTE_HD float rough(Vec3f point) const { return at(point, {1.4f, 1.4f}); }
    MAQUETTE_HD float fine(Vec3f point) const { return at(point, {2.5f, 3.5f}); }

    MAQUETTE_HD float at(Vec3f point, Accuracy accuracy) const {
        float sum = 0;
        for (int image = 0; image < (hasFloor ? 2 : 1); ++image, point.z = -point.z)
            sum += solidAngle(point, accuracy);
        return sum / float(4 * kPi);
    }

    static MAQUETTE_HD float solidAngle(const Triangle& face, Vec3f point) {
        const Vec3f a = face.a - point, b = face.b - point, c = face.c - point;
        const float la = norm(a), lb = norm(b), lc = norm(c);
        return 2 * std::atan2(dot(a, face.areaVector()),
                              la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb);
    }

    MAQUETTE_HD float solidAngle(Vec3f point, Accuracy accuracy) const {
        int waiting[proximity::kTreeDepth + 1];
        float weights[proximity::kTreeDepth + 1];
        waiting[0] = 0;
        weights[0] = 1;
        float sum = 0;
        for (int count = 1; count > 0;) {
            const int index = waiting[--count];
            float weight = weights[count];
            const Dipole dipole = dipoles[index];
            const Vec3f offset = dipole.centre - point;
            const float range = squaredNorm(offset), near = square(accuracy.near) * dipole.squaredRadius,
                        far = square(accuracy.far) * dipole.squaredRadius;
            if (range > near) {
                const float t = range >= far ? 1 : (range - near) / (far - near), share = t * t * (3 - 2 * t);
                sum += weight * share * dot(offset, dipole.areaVector) / (range * std::sqrt(range));
                if (range >= far) continue;
                weight *= 1 - share;
            }
            const int first = shape.nodes[index].first, faces = shape.nodes[index].count;
            for (int k = 0; k < faces; ++k) sum += weight * solidAngle(shape.triangle(first + k), point);
            for (int k = 0; k < 2 && faces == 0; ++k) {
                waiting[count] = first + k;
                weights[count++] = weight;
            }
        }
        return sum;
    }
};

}  // namespace maquette::solid
