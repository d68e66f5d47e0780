#pragma once

#include "core/base/atomic.h"
#include "core/base/disjoint_sets.h"
#include "core/surface/packing.h"

// Which faces meet at a vertex, and which vertices hang together.
namespace maquette::surface {

/// A face as one of its vertices sees it: the other two, anticlockwise.
struct Wedge {
    int face = 0, next = 0, previous = 0;
};

struct Fan {
    const Wedge* first;
    const Wedge* last;

    MAQUETTE_HD const Wedge* begin() const { return first; }
    MAQUETTE_HD const Wedge* end() const { return last; }
    MAQUETTE_HD int count() const { return int(last - first); }
    /// The two neighbours along the border of a manifold mesh; -1 inside it.
    MAQUETTE_HD Vec2i borderNeighbours() const {
        int balance = 0;
        for (const Wedge& wedge : *this) balance ^= wedge.next ^ wedge.previous;
        if (balance == 0) return {-1, -1};
        for (const Wedge& wedge : *this) {
            bool shared = false;
            for (const Wedge& other : *this) shared |= other.previous == wedge.next;
            if (!shared) return {wedge.next, wedge.next ^ balance};
        }
        return {-1, -1};
    }
    /// Twice the area of the faces, along their mean normal.
    MAQUETTE_HD Vec3f areaVector(Span<const Vec3f> positions, int vertex) const {
        Vec3f sum;
        for (const Wedge& wedge : *this)
            sum += cross(positions[wedge.next] - positions[vertex],
                         positions[wedge.previous] - positions[vertex]);
        return sum;
    }
};

struct Fans {
    Span<const std::uint32_t> starts;
    Span<const Wedge> wedges;

    MAQUETTE_HD Fan operator[](int vertex) const {
        return {wedges.data + starts[vertex], wedges.data + starts[vertex + 1]};
    }
};

/// The wedges of every vertex, in the order of their faces.
class Adjacency {
public:
    Adjacency(Backend& backend, int vertexCount, Span<const Vec3i> faces);
    operator Fans() const { return {starts_, wedges_}; }

private:
    Slots starts_;
    Buffer<Wedge> wedges_;
};

/// Each vertex starts in a set of its own.
[[nodiscard]] Buffer<int> singletonSets(Backend& backend, int vertexCount);

struct NumberElements {
    Span<int> values;

    MAQUETTE_HD void operator()(int i) const { values[i] = i; }
};

struct CountWedges {
    Span<const Vec3i> faces;
    Span<std::uint32_t> counts;
    Span<Vec3i> ranks;  ///< Of each corner among its vertex's, in no fixed order.

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        ranks[i] = {int(fetchAdd(counts[face.x], 1)), int(fetchAdd(counts[face.y], 1)),
                    int(fetchAdd(counts[face.z], 1))};
    }
};

struct PlaceWedges {
    Span<const Vec3i> faces, ranks;
    Span<const std::uint32_t> starts;
    Span<Wedge> wedges;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i], rank = ranks[i];
        wedges[starts[face.x] + rank.x] = {i, face.y, face.z};
        wedges[starts[face.y] + rank.y] = {i, face.z, face.x};
        wedges[starts[face.z] + rank.z] = {i, face.x, face.y};
    }
};

struct SortWedges {
    Span<const std::uint32_t> starts;
    Span<Wedge> wedges;

    MAQUETTE_HD void operator()(int vertex) const {
        for (std::uint32_t first = starts[vertex], i = first + 1; i < starts[vertex + 1]; ++i) {
            const Wedge wedge = wedges[i];
            std::uint32_t k = i;
            for (; k > first && wedges[k - 1].face > wedge.face; --k) wedges[k] = wedges[k - 1];
            wedges[k] = wedge;
        }
    }
};

struct VertexNormals {
    Fans fans;
    Span<const Vec3f> positions;
    Span<Vec3f> normals;

    MAQUETTE_HD void operator()(int vertex) const {
        normals[vertex] = normalized(fans[vertex].areaVector(positions, vertex));
    }
};

}  // namespace maquette::surface
