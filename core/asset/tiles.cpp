#include "core/asset/tiles.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/asset/asset.h"
#include "core/asset/cutout.h"
#include "core/asset/options.h"
#include "core/mend/parts.h"
#include "core/proximity/even_samples.h"

namespace maquette {
namespace {

constexpr int kChildren = 4;
/// A part with no more faces than this stays whole, however many texels it has.
constexpr std::size_t kFewestToCut = 64;
/// The share of its map that a tile's charts are expected to fill.
constexpr double kMapUse = 0.55;
constexpr int kMapGrain = 64;
/// Viewers show a tile until its error spans 16 pixels, so this keeps a texel within two.
constexpr double kErrorInTexels = 8;

class TileCutter {
public:
    struct Tile {
        TileNode node;
        asset::PaintedMesh content;
        double texels = 0;
    };

    TileCutter(Backend& backend, const BakeSource& source, const TileSink& sink, const TileLimits& limits)
        : backend_(backend),
          source_(source),
          sink_(sink),
          limits_(limits),
          whole_(source.model.geometry),
          faceCounts_(whole_.positions.size()) {
        for (const Vec3i face : whole_.faces)
            for (int k = 0; k < 3; ++k) ++faceCounts_[face[k]];
    }

    /// It reorders the faces.
    Tile tileOf(const std::string& name, std::span<int> faces) {
        Tile tile{{name}};
        for (const int face : faces) tile.texels += asset::texelsOf(source_, face);
        if (faces.size() > kFewestToCut &&
            (int(faces.size()) > limits_.faces || tile.texels > limits_.texels)) {
            makeParent(tile, faces);
        } else {
            std::ranges::sort(faces);
            tile.content = asset::cutoutOf(source_, faces);
            facesDone_ += faces.size();
        }
        const auto [low, high] = proximity::extentOf(tile.content.mesh.geometry.positions);
        tile.node.low = low;
        tile.node.high = high;
        for (const TileNode& child : tile.node.children) {
            tile.node.low = lowest(tile.node.low, child.low);
            tile.node.high = highest(tile.node.high, child.high);
            tile.node.error = maxOf(tile.node.error, child.error);
        }
        checkpoint();
        sink_.take(name, tile.content.mesh, tile.content.pages);
        return tile;
    }

private:
    void checkpoint() const { sink_.checkpoint(float(facesDone_) / float(whole_.faces.size())); }

    /// Across its longest side, with half of the faces in each.
    [[nodiscard]] std::array<std::span<int>, 2> halvesOf(std::span<int> faces) const {
        const auto centreOf = [this](int face) {
            const Vec3i corners = whole_.faces[face];
            return whole_.positions[corners.x] + whole_.positions[corners.y] + whole_.positions[corners.z];
        };
        std::vector<Vec3f> centres;
        for (const int face : faces) centres.push_back(centreOf(face));
        const auto [low, high] = proximity::extentOf(centres);
        const Vec3f size = high - low;
        const int axis = size.x >= maxOf(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
        const std::size_t half = faces.size() / 2;
        std::ranges::nth_element(faces, faces.begin() + std::ptrdiff_t(half), {},
                                 [&](int face) { return std::pair(centreOf(face)[axis], face); });
        return {faces.first(half), faces.subspan(half)};
    }

    /// Its shape comes from the model itself, so that its error is a true one, and its colour from its
    /// children.
    void makeParent(Tile& tile, std::span<int> faces) {
        asset::PaintedMesh children;
        tile.texels = 0;
        for (const std::span<int> half : halvesOf(faces)) {
            for (const std::span<int> quarter : halvesOf(half)) {
                Tile child = tileOf(tile.node.name + std::to_string(tile.node.children.size()), quarter);
                tile.node.children.push_back(std::move(child.node));
                tile.texels += child.texels / kChildren;
                asset::addTo(children, std::move(child.content));
            }
        }
        std::ranges::sort(faces);
        std::vector<int> vertices;
        const Geometry shape = mend::partOf(whole_, faces, vertices);
        const int side = ceilDiv(int(std::sqrt(tile.texels / kMapUse)), kMapGrain) * kMapGrain;
        const AssetGoal goal{
            .faces = maxOf(int(children.mesh.geometry.faces.size()) / kChildren, AssetOptions::kFewestFaces),
            .mapSize = source_.pages.empty()
                           ? 0
                           : clampTo(side, AssetOptions::kSmallestMap, AssetOptions::kLargestMap),
            .isLit = false,
            .pinned = sharedVertices(shape, vertices)};
        AssetSolver solver(backend_, shape, {children.mesh, children.pages}, goal);
        for (; !solver.finished(); solver.step(Watch::None)) checkpoint();
        BakedAsset baked = solver.takeResult();
        tile.node.error = maxOf<double>(baked.error.largest, kErrorInTexels * baked.texel);
        tile.content.mesh = std::move(baked.mesh);
        if (goal.mapSize > 0) tile.content.pages.push_back(std::move(baked.maps.color));
    }

    /// Those that faces outside the part have too.
    [[nodiscard]] std::vector<std::uint8_t> sharedVertices(const Geometry& part,
                                                           const std::vector<int>& vertices) const {
        std::vector<int> counts(vertices.size());
        for (const Vec3i face : part.faces)
            for (int k = 0; k < 3; ++k) ++counts[face[k]];
        std::vector<std::uint8_t> isShared(vertices.size());
        for (std::size_t i = 0; i < vertices.size(); ++i)
            isShared[i] = counts[i] < faceCounts_[vertices[i]] ? 1 : 0;
        return isShared;
    }

    Backend& backend_;
    const BakeSource& source_;
    const TileSink& sink_;
    TileLimits limits_;
    const Geometry& whole_;
    std::vector<int> faceCounts_;  ///< Of each vertex.
    std::size_t facesDone_ = 0;
};

}  // namespace

TileNode cutIntoTiles(Backend& backend, const BakeSource& source, const TileSink& sink,
                      const TileLimits& limits) {
    std::vector<int> faces(source.model.geometry.faces.size());
    std::iota(faces.begin(), faces.end(), 0);
    return TileCutter(backend, source, sink, limits).tileOf("0", faces).node;
}

}  // namespace maquette
