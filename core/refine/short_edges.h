#pragma once

#include "core/base/random.h"
#include "core/refine/work_mesh.h"
#include "core/surface/collapse_kernels.h"

namespace maquette::refine {

/// The lengths of edges that remeshing aims at, in full-size pixels.
struct EdgeLimits {
    float shortestPx = 0, longestPx = 0;
    float tolerancePx = 0;  ///< No change may shift the surface by more, so thin parts and creases stay.
};

/// Decimation's rule and measure for `surface::collapseEdges`: a vertex inside the mesh is merged into a
/// near neighbour, which stays where it is.
struct ShortEdges {
    static constexpr bool kMovesPartner = false;
    static constexpr int kMostFaces = 16, kTries = 3;  ///< 16 faces leave the partner 12 neighbours.
    static constexpr float kGoodShape = 0.35f;         ///< A face may get worse down to this `shapeOf`.
    static constexpr float kLeastCosine = 0.5f;        ///< Of the angle by which a face turns.

    MeshView mesh;
    EdgeLimits limits;
    int pass;

    /// Low for short edges, and otherwise random.
    MAQUETTE_HD unsigned rankOf(int vertex) const {
        float shortest = limits.shortestPx;
        for (const Wedge& wedge : mesh.fans[vertex])
            shortest = minOf(shortest, mesh.lengthPx(vertex, wedge.next));
        if (!(shortest < limits.shortestPx) || isOnBorder(mesh.fans[vertex]) ||
            mesh.traits[vertex].isShared())
            return surface::kNoBid;
        return unsigned(3.99f * shortest / limits.shortestPx) << 30 | Random(pass, vertex).bits() >> 2;
    }
    MAQUETTE_HD int partnerOf(int vertex) const {
        return surface::cheapestCollapse(*this, mesh.fans, vertex, limits.shortestPx).partner;
    }
    MAQUETTE_HD int merge(int vertex, int) const { return vertex; }

    MAQUETTE_HD surface::Collapse price(int vertex, int partner) const {
        return {partner, mesh.lengthPx(vertex, partner), mesh.positions[partner] - mesh.positions[vertex]};
    }

    MAQUETTE_HD bool keepsShape(int vertex, const surface::Collapse& collapse) const {
        const int target = collapse.partner;
        // A vertex of the border keeps three faces, like any other.
        if (mesh.fans[vertex].count() + mesh.fans[target].count() - 4 < 3) return false;
        const Vec3f from = mesh.positions[vertex], to = mesh.positions[target];
        const float pixel = mesh.traits[vertex].grain();
        float worstBefore = kGoodShape, worstAfter = 1;
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const Vec3f b = mesh.positions[wedge.next], c = mesh.positions[wedge.previous];
            worstBefore = minOf(worstBefore, shapeOf(from, b, c));
            if (wedge.next == target || wedge.previous == target) continue;
            const Vec3f normal = normalized(cross(b - to, c - to));
            if (std::abs(dot(normal, collapse.shift)) > limits.tolerancePx * pixel ||
                dot(normal, mesh.normalOf(vertex, wedge)) < kLeastCosine ||
                mesh.lengthPx(target, wedge.next) > limits.longestPx)
                return false;
            worstAfter = minOf(worstAfter, shapeOf(to, b, c));
        }
        return worstAfter >= worstBefore;
    }
};

}  // namespace maquette::refine
