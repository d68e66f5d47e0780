#include "core/refine/refine_tiles.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/parallel.h"
#include "core/base/resample.h"
#include "core/refine/repair.h"
#include "core/surface/packed.h"

namespace maquette {
namespace {

using refine::Trait;
using refine::WorkMesh;

/// A patch's rim never moves. So many rings of faces away, its pull has faded even at the coarser scale.
constexpr int kHaloRings = 32;
/// Around a patch in a photo, for it to move in.
constexpr int kMarginPx = 16;

WorkMesh manifoldOf(Backend& backend, const DeviceMesh& mesh) {
    WorkMesh work(backend, mesh);
    refine::makeManifold(work);
    return work;
}

}  // namespace

RefineTiles::RefineTiles(Backend& backend, const DeviceMesh& mesh, int count)
    : whole_(manifoldOf(backend, mesh)),
      runs_(backend, whole_.positions, whole_.faces),
      tileOfVertex_(whole_.positions.size()) {
    constexpr float kEdgePx = 2;  // As the surface has them.
    const std::vector<Vec3f> positions = whole_.positions.download();
    const std::vector<Vec3i> faces = whole_.faces.download();
    std::vector<TileProbe> probes(faces.empty() ? 0 : std::size_t(count) * SceneTiles::kProbesPerTile);
    for (std::size_t i = 0; i < probes.size(); ++i) {
        const Vec3i face = faces[i * faces.size() / probes.size()];
        probes[i] = {positions[face.x], norm(positions[face.y] - positions[face.x]) / kEdgePx};
    }
    tiles_ = {std::move(probes), count};
    parallelRanges(positions.size(), SceneTiles::kProbesPerTile, [&](std::size_t begin, std::size_t end) {
        for (std::size_t vertex = begin; vertex < end; ++vertex)
            tileOfVertex_[vertex] = tiles_.tileOf(positions[vertex]);
    });
    deviceTileOfVertex_ = {backend, tileOfVertex_};
}

RefineTiles::Patch RefineTiles::patchOf(int tile) const {
    Backend& backend = whole_.backend();
    const int vertexCount = whole_.vertexCount(), faceCount = whole_.faces.count();
    Buffer<std::uint8_t> rings(backend, vertexCount), hasFace(backend, faceCount);
    forEach(backend, vertexCount, refine::StartRings{deviceTileOfVertex_, tile, rings});
    for (int ring = 0; ring < kHaloRings; ++ring)
        forEach(backend, vertexCount, refine::GrowHalo{whole_.view().fans, ring, rings});
    surface::Slots faces(backend, faceCount), vertices(backend, vertexCount);
    forEach(backend, faceCount, refine::MarkPatch{whole_.faces, rings, hasFace, faces, vertices});
    faces.settle();
    Buffer<Trait> traits(backend, vertices.settle());
    forEach(backend, vertexCount, refine::TakePatchTraits{whole_.view(), rings, vertices, traits});
    return {{whole_, packed(whole_.positions, vertices), std::move(traits),
             packedFaces(whole_.faces, faces, vertices)},
            std::move(hasFace)};
}

std::optional<RefinePhoto> RefineTiles::photoOf(const Patch& patch, DeviceImage<Rgba8> undistorted,
                                                const Viewpoint& viewpoint, int index) const {
    Backend& backend = whole_.backend();
    const FaceRuns::Drawing drawing = runs_.draw(viewpoint);
    Buffer<Vec2i> columns(backend, undistorted.height);
    forEach(backend, undistorted.height,
            refine::MaskOtherTiles{drawing.image.faces.view(), drawing.list(), patch.hasFace,
                                   undistorted.view(), columns});
    const Vec2i size{undistorted.width, undistorted.height}, margin{kMarginPx, kMarginPx};
    Vec2i low = size, high;
    const std::vector<Vec2i> rows = columns.download();
    for (int y = 0; y < size.y; ++y) {
        if (rows[y].y < 0) continue;
        low = lowest(low, Vec2i{rows[y].x, y});
        high = highest(high, Vec2i{rows[y].y + 1, y + 1});
    }
    if (high.y == 0) return {};
    low = highest(low - margin, Vec2i{});
    high = lowest(high + margin, size);

    const Pinhole& full = viewpoint.camera;
    const Pinhole camera{full.fx,        full.fy,       full.cx - float(low.x), full.cy - float(low.y),
                         high.x - low.x, high.y - low.y};
    DeviceImage<Rgba8> window(backend, camera.width, camera.height);
    resizeByArea(backend, std::as_const(undistorted).view().region(low.x, low.y, camera.width, camera.height),
                 window.view());
    return makeRefinePhoto(backend, window, camera, viewpoint.cameraFromWorld, index);
}

RefinedTile RefineTiles::resultOf(int tile, const RefineSolver& solver) const {
    const WorkMesh& mesh = solver.workMesh();
    std::vector<Trait> traits = mesh.traits.download();
    // A face between tiles goes to the first of them.
    const auto isOwn = [&](Vec3i face) {
        bool hasOwn = false;
        for (int k = 0; k < 3; ++k) {
            const Trait& trait = traits[face[k]];
            if (trait.isInHalo() && (!trait.isShared() || tileOfVertex_[trait.shared] < tile)) return false;
            hasOwn = hasOwn || !trait.isInHalo();
        }
        return hasOwn;
    };
    TileFaces shape{mesh.faces.download()};
    std::erase_if(shape.faces, std::not_fn(isOwn));
    for (int vertex = 0; vertex < int(traits.size()); ++vertex) {
        Trait& trait = traits[vertex];
        if (!trait.isShared()) continue;
        shape.shared.push_back(vertex);
        shape.names.push_back(std::exchange(trait.shared, -1));
        if (trait.isInHalo()) trait.piece = ~trait.piece;
    }
    const std::vector<int> used = shape.compact(traits.size());
    return {std::move(shape), picked(mesh.positions.download(), used), picked(traits, used), solver.pairs(),
            solver.consistency()};
}

RefineSolver RefineTiles::join(const std::function<std::shared_ptr<const RefinedTile>(int)>& resultOf,
                               const RefineOptions& options) const {
    TileJoiner joiner;
    RefinedTile all;
    std::unordered_map<int, int> estimates;
    std::set<std::pair<int, int>> listed;
    std::size_t refinedFaces = 0;
    for (int tile = 0; tile < tiles_.count(); ++tile) {
        const std::shared_ptr<const RefinedTile> part = resultOf(tile);
        joiner.add(part->shape, part->positions.size());
        joiner.append(all.positions, part->positions);
        joiner.append(all.traits, part->traits);
        // A shared vertex goes to the mean of where its tiles have put it.
        for (const int vertex : part->shape.shared) {
            const int number = joiner.numberOf(vertex);
            const Vec3f shift =
                (part->positions[vertex] - all.positions[number]) / float(++estimates[number]);
            all.positions[number] += shift;
            all.traits[number].movement += shift;
        }
        for (const Vec2i pair : part->pairs)
            if (listed.emplace(pair.x, pair.y).second) all.pairs.push_back(pair);
        const std::size_t faces = part->pairs.empty() ? 0 : part->shape.faces.size();
        all.consistency += part->consistency * double(faces);
        refinedFaces += faces;
    }
    const auto isOfAPiece = [&](const Trait& trait) {
        return std::size_t(trait.piece) < whole_.pieceNames();
    };
    require(std::ranges::all_of(all.traits, isOfAPiece), "tiles are of this mesh");
    Backend& backend = whole_.backend();
    WorkMesh mesh(whole_, {backend, all.positions}, {backend, all.traits}, {backend, joiner.faces()});
    if (refinedFaces > 0) {
        refine::makeManifold(mesh);
        refine::closeHoles(mesh, options.maxHoleEdges);  // Those between tiles.
    }
    return {std::move(mesh), std::move(all.pairs),
            all.consistency / double(maxOf<std::size_t>(refinedFaces, 1)), options};
}

}  // namespace maquette
