#pragma once

#include "core/refine/refine.h"
#include "core/refine/work_mesh.h"
#include "core/surface/tiling.h"

namespace maquette {

/// A tile's part of the refined mesh.
struct RefinedTile {
    TileFaces shape;
    std::vector<Vec3f> positions;
    std::vector<refine::Trait> traits;
    std::vector<Vec2i> pairs;
    double consistency = 0;
};

/// Refines a large mesh a tile at a time, each with only the photos that show it. Every vertex belongs to one
/// tile, and the faces between two tiles keep their corners through remeshing, so the parts fit together. A
/// tile takes in a halo of its neighbours' faces, so those corners move as freely as any other vertex.
class RefineTiles {
public:
    /// A tile and its halo.
    struct Patch {
        refine::WorkMesh mesh;
        Buffer<std::uint8_t> hasFace;  ///< For each face of the whole.
    };

    RefineTiles(Backend& backend, const DeviceMesh& mesh, int count);

    [[nodiscard]] const SceneTiles& tiles() const { return tiles_; }
    [[nodiscard]] Patch patchOf(int tile) const;
    /// The part of an undistorted photo that shows the patch, with the rest of the mesh masked; if there is
    /// one.
    [[nodiscard]] std::optional<RefinePhoto> photoOf(const Patch& patch, DeviceImage<Rgba8> undistorted,
                                                     const Viewpoint& viewpoint, int index) const;
    /// Requires that the solver, which was given the tile's patch, has finished.
    [[nodiscard]] RefinedTile resultOf(int tile, const RefineSolver& solver) const;
    /// The solver takes the last step.
    [[nodiscard]] RefineSolver join(
        const std::function<std::shared_ptr<const RefinedTile>(int tile)>& resultOf,
        const RefineOptions& options) const;

private:
    refine::WorkMesh whole_;
    FaceRuns runs_;
    SceneTiles tiles_;
    std::vector<int> tileOfVertex_;
    Buffer<int> deviceTileOfVertex_;
};

namespace refine {

/// For a vertex's distance from a tile, in rings of faces.
inline constexpr std::uint8_t kBeyondHalo = 255;

struct StartRings {
    Span<const int> tileOfVertex;
    int tile;
    Span<std::uint8_t> rings;

    MAQUETTE_HD void operator()(int vertex) const {
        rings[vertex] = tileOfVertex[vertex] == tile ? 0 : kBeyondHalo;
    }
};

struct GrowHalo {
    Fans fans;
    int ring;
    Span<std::uint8_t> rings;

    MAQUETTE_HD void operator()(int vertex) const {
        if (rings[vertex] != ring) return;
        for (const Wedge& wedge : fans[vertex]) {
            if (rings[wedge.next] == kBeyondHalo) rings[wedge.next] = std::uint8_t(ring + 1);
            if (rings[wedge.previous] == kBeyondHalo) rings[wedge.previous] = std::uint8_t(ring + 1);
        }
    }
};

struct MarkPatch {
    Span<const Vec3i> faces;
    Span<const std::uint8_t> rings;
    Span<std::uint8_t> hasFace;
    Span<std::uint32_t> faceCounts, vertexCounts;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        hasFace[i] = minOf(minOf(rings[face.x], rings[face.y]), rings[face.z]) != kBeyondHalo ? 1 : 0;
        if (hasFace[i] != 0)
            faceCounts[i] = vertexCounts[face.x] = vertexCounts[face.y] = vertexCounts[face.z] = 1;
    }
};

/// Runs over the whole mesh's vertices.
struct TakePatchTraits {
    MeshView whole;
    Span<const std::uint8_t> rings;
    Span<const std::uint32_t> vertexSlots;
    Span<Trait> traits;

    MAQUETTE_HD void operator()(int vertex) const {
        if (vertexSlots[vertex] == vertexSlots[vertex + 1]) return;
        Trait trait = whole.traits[vertex];
        const bool isOwn = rings[vertex] == 0;
        if (!isOwn) trait.piece = ~trait.piece;
        for (const Wedge& wedge : whole.fans[vertex])
            if ((rings[wedge.next] == 0) != isOwn || (rings[wedge.previous] == 0) != isOwn)
                trait.shared = vertex;
        traits[vertexSlots[vertex]] = trait;
    }
};

/// Runs over a photo's rows. It masks the pixels that show another face than the patch's, and finds the first
/// and the last column that show one of its own.
struct MaskOtherTiles {
    ImageView<const int> drawn;
    raster::FaceList list;
    Span<const std::uint8_t> hasFace;
    ImageView<Rgba8> photo;
    Span<Vec2i> columns;

    MAQUETTE_HD void operator()(int y) const {
        Vec2i own{photo.width, -1};
        for (int x = 0; x < photo.width; ++x) {
            if (drawn(x, y) < 0) continue;
            if (hasFace[list[drawn(x, y)]] == 0)
                photo(x, y).a = 0;
            else
                own = {minOf(own.x, x), x};
        }
        columns[y] = own;
    }
};

}  // namespace refine
}  // namespace maquette
