#pragma once

#include "core/base/color.h"
#include "core/base/geometry.h"
#include "core/surface/neighbours.h"

namespace maquette::refine {

using surface::Adjacency, surface::Fan, surface::Fans, surface::Slots, surface::Wedge;
using surface::hasNeighbour, surface::isOnBorder, surface::noFace, surface::wedgeFrom, surface::wedgeTo;

/// What a vertex carries through remeshing.
struct Trait {
    Vec3f movement;   ///< The sum of its steps across the surface.
    float pixel = 0;  ///< The width of a full-size pixel of the nearest photo there; 0 until it is measured.
    Rgba8 color;
    float consistency = NAN;  ///< At the last iteration; not a number where no pair of photos saw it.
    float deviation = 0;      ///< As in `DeviceMesh`; 0 if the mesh does not tell.
    /// Names the piece that it was part of at the start. In a tile's halo all its bits are flipped.
    int piece = 0;
    float coarseness = 1;
    float doubt = 1;  ///< The photos' say is divided by it.
    /// In a tile, the number in the whole mesh of a vertex that another tile has too; or else -1. It stays,
    /// with the edges between such vertices, and moves only across the surface.
    int shared = -1;

    MAQUETTE_HD bool isShared() const { return shared >= 0; }
    MAQUETTE_HD bool isInHalo() const { return piece < 0; }
    /// What counts as a pixel for the lengths of edges: an uncertain surface gets larger faces.
    MAQUETTE_HD float grain() const { return pixel * coarseness; }
};

/// Of a new vertex between two others.
MAQUETTE_HD Trait between(const Trait& a, const Trait& b) {
    const auto mean = [](int first, int second) { return std::uint8_t((first + second + 1) / 2); };
    return {
        (a.movement + b.movement) / 2,
        0,
        {mean(a.color.r, b.color.r), mean(a.color.g, b.color.g), mean(a.color.b, b.color.b), 255},
        (a.consistency + b.consistency) / 2,
        std::copysign((std::abs(a.deviation) + std::abs(b.deviation)) / 2, minOf(a.deviation, b.deviation)),
        a.piece};
}

/// Twice the area, along the normal.
MAQUETTE_HD Vec3f areaVector(Span<const Vec3f> positions, Vec3i face) {
    return cross(positions[face.y] - positions[face.x], positions[face.z] - positions[face.x]);
}

/// 1 for an equilateral triangle, and 0 for one with no area.
MAQUETTE_HD float shapeOf(Vec3f a, Vec3f b, Vec3f c) {
    const float squares = squaredNorm(b - a) + squaredNorm(c - b) + squaredNorm(a - c);
    return squares > 0 ? norm(cross(b - a, c - a) * (3.4641f / squares)) : 0;
}

/// A `WorkMesh` as kernels read it.
struct MeshView {
    Fans fans;
    Span<const Vec3f> positions;
    Span<const Trait> traits;

    MAQUETTE_HD Vec3f normalOf(int vertex, const Wedge& wedge) const {
        return normalized(areaVector(positions, {vertex, wedge.next, wedge.previous}));
    }
    MAQUETTE_HD Vec3f normalOf(int vertex) const {
        return normalized(fans[vertex].areaVector(positions, vertex));
    }
    /// In full-size pixels.
    MAQUETTE_HD float lengthPx(int a, int b) const {
        return norm(positions[a] - positions[b]) / minOf(traits[a].grain(), traits[b].grain());
    }
};

/// The mesh that is being refined.
class WorkMesh {
public:
    /// Normals are ignored, and colours may be missing.
    WorkMesh(Backend& backend, const DeviceMesh& mesh);
    /// Made of parts of `source`.
    WorkMesh(const WorkMesh& source, Buffer<Vec3f> ownPositions, Buffer<Trait> ownTraits,
             Buffer<Vec3i> ownFaces);

    Buffer<Vec3f> positions;
    Buffer<Trait> traits;
    Buffer<Vec3i> faces;

    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] int vertexCount() const { return positions.count(); }
    /// Every `Trait::piece` is less.
    [[nodiscard]] std::size_t pieceNames() const { return pieceNames_; }
    [[nodiscard]] MeshView view() const { return {adjacency_, positions, traits}; }
    /// Call one of these two after changing the faces.
    void relink() { adjacency_ = {backend_, vertexCount(), faces}; }
    /// Removes the faces that are `noFace()`, and the vertices that no face uses.
    void compact();
    /// The new elements come last, and are not initialised.
    void grow(int moreVertices, int moreFaces);

    /// The parents of a `DisjointSets` of the vertices that hang together.
    [[nodiscard]] Buffer<int> pieces() const;
    [[nodiscard]] Buffer<Vec3f> vertexNormals() const;
    [[nodiscard]] DeviceMesh toMesh() const;

private:
    Backend& backend_;
    Adjacency adjacency_;
    bool hasDeviations_;
    std::size_t pieceNames_;
};

/// A number that kernels add to.
class Counter {
public:
    explicit Counter(Backend& backend) : value_(backend, 1) { value_.fillBytes(0); }

    operator Span<int>() { return value_; }
    /// Waits for the device.
    [[nodiscard]] int read() const { return value_.downloadOne(0); }

private:
    Buffer<int> value_;
};

struct StartTraits {
    Span<const Rgba8> colors;
    Span<const float> deviations;
    DisjointSets pieces;
    Span<Trait> traits;

    MAQUETTE_HD void operator()(int i) const {
        traits[i] = {.color = colors.empty() ? plainGrey() : colors[i],
                     .deviation = deviations.empty() ? 0 : deviations[i],
                     .piece = pieces.rootOf(i)};
    }
};

struct ListTraits {
    Span<const Trait> traits;
    Span<Rgba8> colors;
    Span<float> deviations;  ///< May be empty.

    MAQUETTE_HD void operator()(int i) const {
        colors[i] = traits[i].color;
        if (!deviations.empty()) deviations[i] = traits[i].deviation;
    }
};

struct JoinCorners {
    Span<const Vec3i> faces;
    DisjointSets pieces;

    MAQUETTE_HD void operator()(int i) const {
        pieces.join(faces[i].x, faces[i].y);
        pieces.join(faces[i].x, faces[i].z);
    }
};

struct MarkKept {
    Span<const Vec3i> faces;
    Span<std::uint32_t> keptFaces, keptVertices;

    MAQUETTE_HD void operator()(int i) const {
        if (faces[i].x < 0) return;
        keptFaces[i] = keptVertices[faces[i].x] = keptVertices[faces[i].y] = keptVertices[faces[i].z] = 1;
    }
};

}  // namespace maquette::refine
