#include <fmt/core.h>

#include "core/asset/options.h"
#include "core/base/transform.h"
#include "core/io/file.h"
#include "core/io/model_file.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/stages/asset_stage.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

fs::path pathOfLevel(const fs::path& path, std::size_t level) {
    if (level == 0) return path;
    return path.parent_path() /
           fmt::format("{}_lod{}{}", path.stem().string(), level, path.extension().string());
}

/// A shell pattern that matches only this name.
std::string literal(const fs::path& path) {
    std::string pattern;
    for (const char letter : path.filename().string()) {
        if (std::string_view("*?[\\").find(letter) != std::string_view::npos) pattern += '\\';
        pattern += letter;
    }
    return pattern;
}

std::optional<Parts> partsOf(const Project& project, const fs::path& path) {
    Parts parts = recordedFile(path);
    for (int level = 0; level < optionsFrom<AssetOptions>(project.settings).levels; ++level) {
        if (level > 0) parts.claims.push_back(literal(pathOfLevel(path, level)));
        for (const fs::path& file : litCompanionFiles(pathOfLevel(path, level)))
            parts.claims.push_back(literal(file));
    }
    return parts;
}

void writeAsset(const ExportJob& job) {
    const Similarity exportFromWorld = job.exportFromWorld(isGltf(job.path) ? UpAxis::Y : job.up);
    const auto asset = job.workspace.results().read(kAsset);
    for (std::size_t level = 0; level < asset->levels.size(); ++level) {
        LitMesh mesh = asset->levels[level];
        transform(mesh.textured.geometry, exportFromWorld);
        for (Vec3f& tangent : mesh.tangents) tangent = exportFromWorld.rotation.as<float>() * tangent;
        mesh.error *= float(exportFromWorld.scale);
        writeLitModel(pathOfLevel(job.path, level), mesh);
    }
}

}  // namespace

Export assetExport() {
    return {
        .name = "asset",
        .title = "Asset",
        .help = "A light mesh for games and the web, with colour, normal and occlusion maps, as GLB or OBJ",
        .suffix = "-asset.glb",
        .formats = {"GLB", "OBJ"},
        .target = [](const Graph&) { return std::string("asset"); },
        .parts = partsOf,
        .check = [](const Project&, const fs::path& path,
                    const Export::Paths&) { checkLitModelOutput(path); },
        .write = writeAsset};
}

}  // namespace maquette
