#include "core/asset/tiles.h"

#include "core/base/transform.h"
#include "core/io/image_file.h"
#include "core/io/model_file.h"
#include "core/io/tileset.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/map_frame.h"
#include "core/proximity/even_samples.h"

namespace maquette {
namespace {

constexpr int kTileQuality = 88;

std::string finishingStage(const Graph& graph) {
    return anyHas(graph.captures, &CaptureKind::views) ? "texture" : "simplify";
}

std::optional<Parts> partsOf(const Project&, const std::filesystem::path& folder) {
    return Parts{.folder = folder,
                 .record = std::string(".tiles") + kExportRecordSuffix,
                 .claims = {kTilesetFile, std::string(kTilesFolder) + "/0*.glb"}};
}

/// Moves the model into the tiles' frame, around its own middle. Returns where that frame lies.
Similarity moveToTiles(const ExportJob& job, Geometry& model) {
    const MapFrame map = mapFrameOf(job.workspace);
    const Similarity modelFrame = modelFromWorld(job.workspace);
    const Similarity levelFromWorld{map.isOnEarth() ? map.worldUnitM() : modelFrame.scale,
                                    modelFrame.rotation};
    const auto [low, high] = proximity::extentOf(model.positions);
    const Vec3f middle = (low + high) / 2;
    const Vec3d origin = std::exchange(model.origin, {}) + middle.as<double>();
    for (Vec3f& position : model.positions) position -= middle;
    transform(model, levelFromWorld);
    const Similarity worldFromTiles = Similarity{.translation = origin} * inverse(levelFromWorld);
    if (map.isOnEarth()) return map.earthFromWorld() * worldFromTiles;
    job.warn(
        {{"not_on_globe",
          "The tiles are in the model's own coordinates, since it has no place on the globe. Give it GPS "
          "positions or control points in a known system, or place it in the viewer."}});
    return Similarity{.translation =
                          exportOrigin(job.workspace.project(), scanOriginOf(job.workspace.results()))} *
           modelFrame * worldFromTiles;
}

void writeTiles(const ExportJob& job) {
    const Workspace& workspace = job.workspace;
    TexturedMesh model =
        withinBoundary(job, meshOf(workspace, workspace.stage(finishingStage(workspace.graph()))));
    const Similarity placeFromTiles = moveToTiles(job, model.geometry);
    const std::vector<Image<Rgba8>> pages = decodePages(model);
    const auto take = [&](const std::string& name, TexturedMesh tile,
                          const std::vector<Image<Rgba8>>& images) {
        for (const Image<Rgba8>& image : images)
            tile.pages.push_back(encodeJpeg(image.view(), {.quality = kTileQuality}));
        writeTile(job.path, name, std::move(tile));
    };
    const auto checkpoint = [&](float progress) {
        job.control.report("tiles", progress);
        job.control.checkpoint();
    };
    writeTileset(job.path, cutIntoTiles(workspace.store().backend(), {model, pages}, {take, checkpoint}),
                 placeFromTiles);
}

}  // namespace

Export tilesExport() {
    return {.name = "tiles",
            .title = "3D Tiles",
            .help = "The model as 3D Tiles with levels of detail, for viewers of the globe",
            .suffix = "-tiles",
            .target = finishingStage,
            .parts = partsOf,
            .check =
                [](const Project& project, const std::filesystem::path& folder, const Export::Paths& others) {
                    checkFolderTarget(project, folder / kTilesFolder, others);
                },
            .write = writeTiles};
}

}  // namespace maquette
