#pragma once

#include "core/align/point_tree.h"
#include "core/base/mat.h"

namespace maquette::align {

struct PlaneFit {
    Vec3f normal{0, 0, 1};
    Vec3f spreads;  ///< The eigenvalues, smallest first, as shares of their sum.

    /// False for points along a line, as on one ring of a LiDAR, and for a blur of noise.
    MAQUETTE_HD bool isPlanar() const {
        constexpr float kLeastWidth = 0.08f, kMostThickness = 0.15f;
        return spreads.y > kLeastWidth * spreads.z && spreads.x < kMostThickness * spreads.y;
    }
};

/// The eigenvalues are the roots of the characteristic cubic, in trigonometric form.
MAQUETTE_HD PlaneFit fitPlane(const Mat3f& scatter) {
    if (!(trace(scatter) > 1e-36f)) return {};
    const Mat3f identity = Mat3f::identity(),
                centred = scatter * (1 / trace(scatter)) - identity * (1.0f / 3);
    const float radius = std::sqrt(trace(centred * centred) / 6 + 1e-12f);
    const float angle = std::acos(clampTo(determinant(centred * (1 / radius)) / 2, -1.0f, 1.0f)) / 3;
    const float largest = 2 * radius * std::cos(angle),
                smallest = 2 * radius * std::cos(angle + float(2 * kPi / 3));
    const Mat3f flat = centred - identity * smallest;
    Vec3f best;
    MAQUETTE_UNROLL
    for (int row = 0; row < 3; ++row) {
        const Vec3f candidate = cross(flat.rows[row], flat.rows[(row + 1) % 3]);
        if (squaredNorm(candidate) > squaredNorm(best)) best = candidate;
    }
    return {squaredNorm(best) > 1e-30f ? normalized(best) : Vec3f{0, 0, 1},
            Vec3f{smallest, -smallest - largest, largest} + Vec3f{1, 1, 1} / 3};
}

/// Fits a plane to each point's neighbours. With a coarser surface, that gives the normal its side, and the
/// normal itself where the neighbours form no plane.
struct FitNormals {
    static constexpr int kNeighbours = 14;
    TreeView tree;
    SurfaceView coarser;
    Span<Vec3f> normals;
    Span<float> spacings;
    Span<float> roughness;  ///< The neighbours' distance from the plane, as a root mean square.

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f point = tree.points[i];
        Neighbours<kNeighbours> near;
        tree.visit(point, near);
        Vec3f sum;
        Mat3f scatter;
        float farthest = 0;
        for (int k = 0; k < near.count; ++k) {
            const Vec3f offset = tree.points[near.indices[k]] - point;
            sum += offset;
            scatter = scatter + outer(offset, offset);
            farthest = near.squaredDistances[k];
        }
        const float share = 1 / float(near.count);
        scatter = (scatter - outer(sum, sum * share)) * share;
        const PlaneFit plane = fitPlane(scatter);
        Vec3f normal = plane.normal;
        if (const int guide = coarser.count() > 0 ? coarser.tree.nearest(point) : -1; guide >= 0) {
            const Vec3f rough = coarser.normals[guide];
            normal = !plane.isPlanar() ? rough : (dot(normal, rough) < 0 ? -normal : normal);
        }
        normals[i] = normal;
        spacings[i] = std::sqrt(float(kPi) * farthest * share);
        roughness[i] = std::sqrt(maxOf(dot(normal, scatter * normal), 0.0f));
    }
};

/// Two neighbouring places of a scan, with normals on the same side.
struct Probe {
    Vec3f point, normal, otherPoint, otherNormal;
    float logDensity = 0;  ///< Of the scan's points on the surface.
};

struct ViewpointScore {
    float torn = 0;        ///< The share of probes that would be seen from two sides.
    float unevenness = 0;  ///< The variance of the logarithm of the points' density, in the sensor's image.

    MAQUETTE_HD float cost() const {
        constexpr float kTornWeight = 8;  // A sensor may spread its rays unevenly, but never sees two sides.
        return unevenness + kTornWeight * torn;
    }
};

/// A sensor sees one side of a surface, and spreads its rays evenly.
struct ScoreViewpoints {
    Span<const Probe> probes;
    Span<const Vec3f> viewpoints;
    Span<ViewpointScore> scores;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kLeastCosine = 0.05f;  // Bounds the logarithm where a ray grazes the surface.
        const Vec3f eye = viewpoints[i];
        const float unit = 1 / (squaredNorm(eye - probes[0].point) + 1e-30f);
        float torn = 0, sum = 0, squares = 0;
        for (int k = 0; k < probes.count(); ++k) {
            const Probe& probe = probes[k];
            const Vec3f ray = eye - probe.point;
            const float facing = dot(ray, probe.normal), squaredRange = squaredNorm(ray) + 1e-30f;
            torn += (facing < 0) != (dot(eye - probe.otherPoint, probe.otherNormal) < 0) ? 1.0f : 0.0f;
            const float cosine = maxOf(std::abs(facing) / std::sqrt(squaredRange), kLeastCosine);
            const float value = probe.logDensity + std::log(squaredRange * unit / cosine);
            sum += value;
            squares += value * value;
        }
        const float share = 1 / float(probes.count());
        scores[i] = {torn * share, squares * share - square(sum * share)};
    }
};

}  // namespace maquette::align
