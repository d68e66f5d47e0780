#pragma once

#include "core/refine/work_mesh.h"

// What remeshing needs of a mesh, and what the result promises: it is manifold, and no face lacks area.
namespace maquette::refine {

/// Drops faces with no area and those that overload an edge, and parts the fans that meet at one vertex.
void makeManifold(WorkMesh& mesh);
/// Drops the faces that lie folded back onto a neighbour.
void dropFolds(WorkMesh& mesh);
/// Drops the small pieces that have broken off those that the mesh had at the start.
void dropScraps(WorkMesh& mesh);
/// Gives each hole of at most `maxEdges` edges a fan of faces. The new vertices are not measured.
void closeHoles(WorkMesh& mesh, int maxEdges);

/// The cosine between the normals of two faces with a common edge, below which they count as folded.
inline constexpr float kFoldCosine = -0.8f;

struct DropEmptyFaces {
    Span<const Vec3f> positions;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kLeastShape = 1e-6f;  // Floats cannot tell a thinner face from a line.
        const Vec3i face = faces[i];
        if (!(shapeOf(positions[face.x], positions[face.y], positions[face.z]) > kLeastShape))
            faces[i] = noFace();
    }
};

/// Of the faces that run along an edge in the same direction, the first stays.
struct DropRepeatedEdges {
    Fans fans;
    Span<Vec3i> faces;
    Span<int> count;

    MAQUETTE_HD void operator()(int vertex) const {
        for (const Wedge& wedge : fans[vertex]) {
            if (wedgeTo(fans[vertex], wedge.next) == &wedge) continue;
            faces[wedge.face] = noFace();
            fetchAdd(count[0], 1);
        }
    }
};

struct DropFoldedFaces {
    MeshView mesh;
    Span<Vec3i> faces;
    Span<int> count;

    MAQUETTE_HD void operator()(int vertex) const {
        for (const Wedge& wedge : mesh.fans[vertex]) {
            const Wedge* const other = wedgeFrom(mesh.fans[vertex], wedge.next);
            if (other == nullptr ||
                dot(mesh.normalOf(vertex, wedge), mesh.normalOf(vertex, *other)) > kFoldCosine)
                continue;
            faces[wedge.face] = noFace();
            fetchAdd(count[0], 1);
        }
    }
};

/// Visits the wedges that hang together with the first one, and returns their number.
template <class Visit>
MAQUETTE_HD int walkFirstFan(Fan fan, const Visit& visit) {
    int count = 0;
    const Wedge* wedge = fan.first;
    do {
        visit(*wedge);
        ++count;
        wedge = wedgeTo(fan, wedge->previous);
    } while (wedge != nullptr && wedge != fan.first);
    if (wedge != nullptr) return count;
    for (wedge = wedgeFrom(fan, fan.first->next); wedge != nullptr;
         wedge = wedgeFrom(fan, wedge->next), ++count)
        visit(*wedge);
    return count;
}

struct CountPinches {
    Fans fans;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = fans[vertex];
        counts[vertex] = walkFirstFan(fan, [](const Wedge&) {}) < fan.count() ? 1 : 0;
    }
};

/// Gives the first fan of each pinched vertex a copy of its own.
struct PartPinches {
    Fans fans;
    Span<const std::uint32_t> slots;
    Span<const Vec3i> oldFaces;
    int firstCopy;
    Span<Vec3f> positions;
    Span<Trait> traits;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int vertex) const {
        if (slots[vertex] == slots[vertex + 1]) return;
        const int copy = firstCopy + int(slots[vertex]);
        positions[copy] = positions[vertex];
        traits[copy] = traits[vertex];
        walkFirstFan(fans[vertex], [&](const Wedge& wedge) {
            for (int corner = 0; corner < 3; ++corner)
                if (oldFaces[wedge.face][corner] == vertex) faces[wedge.face][corner] = copy;
        });
    }
};

/// Counts the faces of each piece, as far as `kEnough`.
struct SizePieces {
    static constexpr int kEnough = 500;  ///< A piece of so many faces is no scrap.
    Span<const Vec3i> faces;
    DisjointSets pieces;
    Span<int> sizes;

    MAQUETTE_HD void operator()(int i) const {
        int& size = sizes[pieces.rootOf(faces[i].x)];
        if (*static_cast<volatile int*>(&size) < kEnough) fetchAdd(size, 1);
    }
};

struct FindLargestParts {
    Span<const Trait> traits;
    Span<const int> sizes;
    Span<int> largest;  ///< By `Trait::piece`.

    MAQUETTE_HD void operator()(int vertex) const {
        if (sizes[vertex] > 0)
            fetchMax(largest[traits[vertex].piece], minOf(sizes[vertex], SizePieces::kEnough));
    }
};

struct DropScraps {
    Span<const Trait> traits;
    DisjointSets pieces;
    Span<const int> sizes, largest;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int i) const {
        const int root = pieces.rootOf(faces[i].x);
        if (sizes[root] < largest[traits[root].piece]) faces[i] = noFace();
    }
};

/// A hole belongs to its lowest vertex.
struct CountHoles {
    MeshView mesh;
    int maxEdges;
    Span<std::uint32_t> newVertices, newFaces;

    MAQUETTE_HD void operator()(int vertex) const {
        if (!isOnBorder(mesh.fans[vertex])) return;
        int edges = 0;
        Vec3f opening, around;
        for (int at = vertex; edges == 0 || at != vertex; ++edges) {
            const int next = mesh.fans[at].borderNeighbours().x;
            if (next < vertex || edges == maxEdges || mesh.traits[at].isShared()) return;
            opening += areaVector(mesh.positions, {vertex, next, at});
            around += mesh.normalOf(at);
            at = next;
        }
        // A hole faces as its rim does; the outline of a piece faces the other way.
        constexpr float kLeastCosine = 0.5f;
        if (dot(normalized(opening), around) < kLeastCosine * float(edges)) return;
        newVertices[vertex] = 1;
        newFaces[vertex] = edges;
    }
};

struct FillHoles {
    Fans fans;
    Span<const std::uint32_t> vertexSlots, faceSlots;
    int firstVertex, firstFace;
    Span<Vec3f> positions;
    Span<Trait> traits;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int vertex) const {
        const int edges = int(faceSlots[vertex + 1] - faceSlots[vertex]);
        if (edges == 0) return;
        const int centre = firstVertex + int(vertexSlots[vertex]);
        Vec3f sum;
        for (int edge = 0, at = vertex; edge < edges; ++edge) {
            const int next = fans[at].borderNeighbours().x;
            faces[firstFace + faceSlots[vertex] + edge] = {next, at, centre};
            sum += positions[at] - positions[vertex];
            if (edge == edges / 2) traits[centre] = between(traits[vertex], traits[at]);
            at = next;
        }
        positions[centre] = positions[vertex] + sum / float(edges);
    }
};

}  // namespace maquette::refine
