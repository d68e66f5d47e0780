#pragma once

#include "core/base/random.h"
#include "core/refine/work_mesh.h"

// Evening out: edges turn and vertices slide until the triangles are well shaped, and folds are opened.
namespace maquette::refine {

/// Each vertex proposes to turn the edge that gains most by it, and bids for the four vertices involved.
struct ProposeTurns {
    MeshView mesh;
    float tolerancePx;
    Span<int> proposals;       ///< The edge's other end, or -1.
    Span<std::uint32_t> bids;  ///< The lowest wins.

    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = mesh.fans[vertex];
        const Wedge *best = nullptr, *bestTwin = nullptr;
        constexpr float kLeastGain = 0.03f;  // In `shapeOf`; for less, edges would turn to and fro.
        float bestGain = kLeastGain;
        for (const Wedge& wedge : fan) {
            const Wedge* const twin = vertex < wedge.next ? wedgeFrom(fan, wedge.next) : nullptr;
            if (twin == nullptr) continue;
            const float gain = gainOf(vertex, wedge.next, wedge.previous, twin->next);
            if (gain <= bestGain) continue;
            best = &wedge;
            bestTwin = twin;
            bestGain = gain;
        }
        proposals[vertex] = best != nullptr ? best->next : -1;
        if (best == nullptr) return;
        for (const int corner : {vertex, best->next, best->previous, bestTwin->next})
            fetchMin(bids[corner], scramble(vertex));
    }

    /// Of replacing the edge from `a` to `b` by the one between `left` and `right`.
    MAQUETTE_HD float gainOf(int a, int b, int left, int right) const {
        const Vec3f p = mesh.positions[a], q = mesh.positions[b], l = mesh.positions[left],
                    r = mesh.positions[right];
        if (squaredNorm(l - r) >= squaredNorm(p - q) || left == right) return 0;
        if (mesh.traits[a].isShared() && mesh.traits[b].isShared()) return 0;
        // The new faces may meet at up to 45°, so no turn makes a crease.
        constexpr float kLeastCosine = 0.7f;
        const Vec3f across = normalized(cross(q - p, l - r));
        if (std::abs(dot(across, l - p)) > tolerancePx * mesh.traits[a].grain() ||
            dot(normalized(cross(r - p, l - p)), normalized(cross(l - q, r - q))) < kLeastCosine ||
            hasNeighbour(mesh.fans[left], right))
            return 0;
        return minOf(shapeOf(p, r, l), shapeOf(q, l, r)) - minOf(shapeOf(p, q, l), shapeOf(q, p, r));
    }
};

struct TurnEdges {
    Fans fans;
    Span<const int> proposals;
    Span<const std::uint32_t> bids;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int vertex) const {
        const int end = proposals[vertex];
        if (end < 0) return;
        const Wedge &left = *wedgeTo(fans[vertex], end), &right = *wedgeFrom(fans[vertex], end);
        for (const int corner : {vertex, end, left.previous, right.next})
            if (bids[corner] != scramble(vertex)) return;
        faces[left.face] = {vertex, right.next, left.previous};
        faces[right.face] = {end, left.previous, right.next};
    }
};

/// From a vertex inside the mesh to the mean of its neighbours.
MAQUETTE_HD Vec3f towardsNeighbours(const MeshView& mesh, int vertex) {
    Vec3f sum;
    for (const Wedge& wedge : mesh.fans[vertex]) sum += mesh.positions[wedge.next] - mesh.positions[vertex];
    return sum / float(mesh.fans[vertex].count());
}

/// Along the surface, and less where it bends, since that would round a crease off.
struct SlideVertices {
    MeshView mesh;
    float tolerancePx;
    Span<Vec3f> results;

    MAQUETTE_HD void operator()(int vertex) const {
        results[vertex] = mesh.positions[vertex];
        if (isOnBorder(mesh.fans[vertex]) || mesh.traits[vertex].isShared()) return;
        constexpr float kShare = 0.6f;  // Only a part of the way, since the neighbours move too.
        const Vec3f normal = mesh.normalOf(vertex), pull = towardsNeighbours(mesh, vertex) * kShare;
        const Vec3f slide = pull - normal * dot(pull, normal);
        const float tolerance = tolerancePx * mesh.traits[vertex].grain();
        float lift = tolerance;
        for (const Wedge& wedge : mesh.fans[vertex])
            lift = maxOf(lift, std::abs(dot(slide, mesh.normalOf(vertex, wedge))));
        results[vertex] += slide * (tolerance / lift);
    }
};

struct MarkFolds {
    /// Stricter than `kFoldCosine`, so that few folds are left to drop.
    static constexpr float kCosine = -0.4f;
    MeshView mesh;
    Span<const Vec4f> faceNormals;
    Span<std::uint8_t> folded;
    Span<int> count;

    MAQUETTE_HD void operator()(int vertex) const {
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const Wedge* const other =
                vertex < wedge.next ? wedgeFrom(mesh.fans[vertex], wedge.next) : nullptr;
            if (other == nullptr ||
                dot(faceNormals[wedge.face].xyz(), faceNormals[other->face].xyz()) > kCosine)
                continue;
            folded[vertex] = folded[wedge.next] = folded[wedge.previous] = folded[other->next] = 1;
            fetchAdd(count[0], 1);
        }
    }
};

struct OpenFolds {
    MeshView mesh;
    Span<const std::uint8_t> folded;
    Span<Vec3f> results;

    MAQUETTE_HD void operator()(int vertex) const {
        constexpr float kShare = 0.7f;  // Only a part of the way, since the neighbours move too.
        const bool moves = folded[vertex] != 0 && !isOnBorder(mesh.fans[vertex]);
        results[vertex] =
            mesh.positions[vertex] + (moves ? towardsNeighbours(mesh, vertex) * kShare : Vec3f{});
    }
};

struct FaceNormals {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<Vec4f> normals;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f normal = normalized(areaVector(positions, faces[i]));
        normals[i] = {normal.x, normal.y, normal.z, 0};
    }
};

/// Holds back the corners of each face that a move would turn over or squash.
struct MarkFlips {
    Span<const Vec3f> before, after;
    Span<const Vec3i> faces;
    Span<std::uint8_t> held;
    Span<int> count;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        constexpr float kLeastKept = 0.1f;  // Of its area, seen along its old normal.
        const Vec3f old = areaVector(before, face);
        if (dot(old, areaVector(after, face)) >= kLeastKept * squaredNorm(old)) return;
        held[face.x] = held[face.y] = held[face.z] = 1;
        fetchAdd(count[0], 1);
    }
};

struct HoldBack {
    Span<const Vec3f> before;
    Span<const std::uint8_t> held;
    Span<Vec3f> after;

    MAQUETTE_HD void operator()(int vertex) const {
        if (held[vertex] != 0) after[vertex] = before[vertex];
    }
};

}  // namespace maquette::refine
