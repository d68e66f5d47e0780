#pragma once

#include "core/refine/work_mesh.h"

// Subdivision. Long edges are cut in the middle. A new vertex follows the vertex that owns its edge, so that
// neighbours stay close in memory.
namespace maquette::refine {

struct CountCuts {
    MeshView mesh;
    float longestPx;
    Span<int> cuts;  ///< For each wedge: which of its vertex's cuts its first edge is, from 1, or else 0.
    Span<std::uint32_t> vertexCounts;

    MAQUETTE_HD void operator()(int vertex) const {
        int count = 0;
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const bool cut = mesh.lengthPx(vertex, wedge.next) > longestPx &&
                             (vertex < wedge.next || wedgeFrom(mesh.fans[vertex], wedge.next) == nullptr) &&
                             !isHeld(vertex, wedge.next) && !isHeld(wedge.next, vertex);
            cuts[&wedge - mesh.fans.wedges.data] = cut ? ++count : 0;
        }
        vertexCounts[vertex] = 1 + count;
    }

    /// An edge between shared vertices stays whole, so cutting a shorter one beside it would make slivers.
    MAQUETTE_HD bool isHeld(int from, int to) const {
        if (!mesh.traits[from].isShared()) return false;
        const auto reach = [&](int other) {
            return squaredNorm(mesh.positions[other] - mesh.positions[from]);
        };
        bool held = mesh.traits[to].isShared();
        for (const Wedge& wedge : mesh.fans[from])
            held |= mesh.traits[wedge.next].isShared() && reach(wedge.next) >= reach(to);
        return held;
    }
};

struct PlaceCuts {
    MeshView mesh;
    Span<const int> cuts;
    Span<const std::uint32_t> vertexSlots;
    Span<Vec3f> positions;
    Span<Trait> traits;

    MAQUETTE_HD void operator()(int vertex) const {
        const std::uint32_t slot = vertexSlots[vertex];
        positions[slot] = mesh.positions[vertex];
        traits[slot] = mesh.traits[vertex];
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const int cut = cuts[&wedge - mesh.fans.wedges.data];
            if (cut == 0) continue;
            positions[slot + cut] = (mesh.positions[vertex] + mesh.positions[wedge.next]) / 2;
            traits[slot + cut] = between(mesh.traits[vertex], mesh.traits[wedge.next]);
        }
    }
};

struct FindMiddles {
    Fans fans;
    Span<const Vec3i> faces;
    Span<const int> cuts;
    Span<const std::uint32_t> vertexSlots;
    Span<Vec3i> middles;  ///< The new vertex on the edge that leaves each corner, or -1.
    Span<std::uint32_t> faceCounts;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        const Vec3i middle{middleOf(face.x, face.y), middleOf(face.y, face.z), middleOf(face.z, face.x)};
        middles[i] = middle;
        faceCounts[i] = 1 + int(middle.x >= 0) + int(middle.y >= 0) + int(middle.z >= 0);
    }

    MAQUETTE_HD int middleOf(int a, int b) const {
        const Wedge* const twin = b < a ? wedgeTo(fans[b], a) : nullptr;
        const int cut = cuts[(twin != nullptr ? twin : wedgeTo(fans[a], b)) - fans.wedges.data];
        return cut == 0 ? -1 : int(vertexSlots[twin != nullptr ? b : a]) + cut;
    }
};

struct CutFaces {
    Span<const Vec3i> faces, middles;
    Span<const std::uint32_t> vertexSlots, faceSlots;
    Span<const Vec3f> positions;
    Span<Vec3i> pieces;

    MAQUETTE_HD void operator()(int i) const {
        Vec3i v{int(vertexSlots[faces[i].x]), int(vertexSlots[faces[i].y]), int(vertexSlots[faces[i].z])};
        Vec3i m = middles[i];
        // Turned so that the first edge is cut, and the last only if all are.
        for (int turn = 0; turn < 2 && (m.x < 0 || m.z >= 0); ++turn) {
            v = {v.y, v.z, v.x};
            m = {m.y, m.z, m.x};
        }
        Vec3i* const out = &pieces[faceSlots[i]];
        if (m.x < 0) {
            out[0] = v;
        } else if (m.y < 0) {
            out[0] = {v.x, m.x, v.z};
            out[1] = {m.x, v.y, v.z};
        } else if (m.z < 0) {
            const bool fromFirst =
                squaredNorm(positions[v.x] - positions[m.y]) < squaredNorm(positions[v.z] - positions[m.x]);
            out[0] = {m.x, v.y, m.y};
            out[1] = {v.x, m.x, fromFirst ? m.y : v.z};
            out[2] = {fromFirst ? v.x : m.x, m.y, v.z};
        } else {
            out[0] = {v.x, m.x, m.z};
            out[1] = {m.x, v.y, m.y};
            out[2] = {m.z, m.y, v.z};
            out[3] = m;
        }
    }
};

}  // namespace maquette::refine
