#pragma once

#include "core/base/random.h"
#include "core/refine/work_mesh.h"

// Decimation. A vertex is merged into a neighbour, which stays where it is. Vertices that go in the same pass
// are never neighbours, so they change different faces.
namespace maquette::refine {

/// The lengths of edges that remeshing aims at, in full-size pixels.
struct EdgeLimits {
    float shortestPx = 0, longestPx = 0;
    float tolerancePx = 0;  ///< No change may shift the surface by more, so thin parts and creases stay.
};

/// A vertex's fate is the neighbour that it goes to, or one of these.
inline constexpr int kStays = -1, kUndecided = -2;

struct RankVertices {
    MeshView mesh;
    EdgeLimits limits;
    int pass;
    Span<std::uint32_t> ranks;  ///< Low for short edges, and otherwise random.
    Span<int> fates;

    MAQUETTE_HD void operator()(int vertex) const {
        float shortest = limits.shortestPx;
        for (const Wedge& wedge : mesh.fans[vertex])
            shortest = minOf(shortest, mesh.lengthPx(vertex, wedge.next));
        fates[vertex] = shortest < limits.shortestPx && !isOnBorder(mesh.fans[vertex]) ? kUndecided : kStays;
        ranks[vertex] =
            std::uint32_t(3.99f * shortest / limits.shortestPx) << 30 | Random(pass, vertex).bits() >> 2;
    }
};

/// One round, in which the vertices that outrank their undecided neighbours decide.
struct ChooseCollapses {
    static constexpr int kMostNeighbours = 12, kTries = 3;
    MeshView mesh;
    EdgeLimits limits;
    Span<const std::uint32_t> ranks;
    Span<const int> fates;
    Span<int> newFates;

    MAQUETTE_HD void operator()(int vertex) const {
        newFates[vertex] = fates[vertex] == kUndecided ? decide(vertex) : fates[vertex];
    }

    MAQUETTE_HD int decide(int vertex) const {
        bool waits = false;
        for (const Wedge& wedge : mesh.fans[vertex]) {
            if (fates[wedge.next] >= 0) return kStays;
            waits |= fates[wedge.next] == kUndecided && ranks[wedge.next] <= ranks[vertex];
        }
        if (waits) return kUndecided;
        float tried = -1;
        for (int attempt = 0; attempt < kTries; ++attempt) {
            const Wedge* nearest = nullptr;
            float shortest = limits.shortestPx;
            for (const Wedge& wedge : mesh.fans[vertex]) {
                if (const float length = mesh.lengthPx(vertex, wedge.next);
                    length > tried && length < shortest) {
                    nearest = &wedge;
                    shortest = length;
                }
            }
            if (nearest == nullptr) break;
            if (keepsShape(vertex, nearest->next) && keepsManifold(vertex, *nearest)) return nearest->next;
            tried = shortest;
        }
        return kStays;
    }

    MAQUETTE_HD bool keepsShape(int vertex, int target) const {
        const Vec3f from = mesh.positions[vertex], to = mesh.positions[target];
        const float pixel = mesh.traits[vertex].pixel;
        float worstBefore = 0.35f, worstAfter = 1;
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const Vec3f b = mesh.positions[wedge.next], c = mesh.positions[wedge.previous];
            worstBefore = minOf(worstBefore, shapeOf(from, b, c));
            if (wedge.next == target || wedge.previous == target) continue;
            const Vec3f normal = normalized(cross(b - to, c - to));
            if (std::abs(dot(normal, from - to)) > limits.tolerancePx * pixel ||
                dot(normal, mesh.normalOf(vertex, wedge)) < 0.5f ||
                mesh.lengthPx(target, wedge.next) > limits.longestPx)
                return false;
            worstAfter = minOf(worstAfter, shapeOf(to, b, c));
        }
        return worstAfter >= worstBefore;
    }

    /// The two ends may share no neighbours but those across their own two faces.
    MAQUETTE_HD bool keepsManifold(int vertex, const Wedge& edge) const {
        const Fan fan = mesh.fans[vertex], targetFan = mesh.fans[edge.next];
        if (fan.count() + targetFan.count() - 4 > kMostNeighbours) return false;
        int shared = 0;
        for (const Wedge& wedge : fan) shared += hasNeighbour(targetFan, wedge.next) ? 1 : 0;
        return shared == 2 && fan.count() + targetFan.count() > 6;
    }
};

struct Collapse {
    Fans fans;
    Span<const int> fates;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int vertex) const {
        const int target = fates[vertex];
        if (target < 0 || repeatsAnEdge(vertex, target)) return;
        for (const Wedge& wedge : fans[vertex]) {
            const bool vanishes = wedge.next == target || wedge.previous == target;
            faces[wedge.face] = vanishes ? noFace() : Vec3i{target, wedge.next, wedge.previous};
        }
    }

    /// Whether a lower vertex's collapse makes one of the same new edges.
    MAQUETTE_HD bool repeatsAnEdge(int vertex, int target) const {
        for (const Wedge& around : fans[target]) {
            const int rival = around.next;
            if (rival >= vertex || fates[rival] < 0) continue;
            for (const Wedge& wedge : fans[vertex]) {
                const int end = wedge.next;
                const bool same =
                    fates[rival] == target ? hasNeighbour(fans[rival], end) : fates[rival] == end;
                if (same && end != target && !hasNeighbour(fans[target], end)) return true;
            }
        }
        return false;
    }
};

}  // namespace maquette::refine
