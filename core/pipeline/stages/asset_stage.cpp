#include "core/pipeline/stages/asset_stage.h"

#include <fmt/core.h>

#include "core/asset/asset.h"
#include "core/asset/options.h"
#include "core/base/parallel.h"
#include "core/io/image_file.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/mending.h"
#include "core/project/soundness.h"

namespace maquette {

static void transfer(Archive& archive, LitMesh& mesh) {
    archive(mesh.textured, mesh.tangents, mesh.normalMap, mesh.occlusionMap, mesh.error);
    const Geometry& shape = mesh.textured.geometry;
    requireSound(!archive.reading() || (mesh.textured.pages.size() == 1 && !shape.faces.empty() &&
                                        mesh.textured.faces.size() == shape.faces.size() &&
                                        mesh.tangents.size() == 3 * shape.faces.size() &&
                                        shape.normals.size() == shape.positions.size()));
}

void transfer(Archive& archive, AssetLevels& asset) {
    archive(asset.levels);
    requireSound(!archive.reading() || !asset.levels.empty());
}

namespace {

constexpr Port<DeviceMesh> kUnsimplifiedMesh{{"mesh<simplify", kMesh.format}};
constexpr int kColorQuality = 92;
/// Where more of the area than this is dropped as scraps, it is missed.
constexpr double kNoticeableLoss = 0.03;

std::shared_ptr<const TexturedMesh> finishedModel(const StageContext& context) {
    const bool isTextured = std::ranges::any_of(
        context.captures(), [](const Reader& capture) { return bool(capture.kind().views); });
    return isTextured ? context.read(kTexturedMesh)
                      : std::make_shared<const TexturedMesh>(TexturedMesh{download(*context.read(kMesh))});
}

/// The mesh before `mesh.max_faces` cut it down, smoothed and flattened where the finished one is.
std::optional<Geometry> lostDetail(StageContext& context) {
    const auto unsimplified = context.read(kUnsimplifiedMesh);
    if (unsimplified->faces.count() <= context.read(kMesh)->faces.count()) return {};
    TexturedMesh mesh{download(*unsimplified)};
    std::optional<FrameFinder> finder;
    for (const Mend& edit : context.edits<Mend>()) {
        if (edit.action != "smooth" && edit.action != "flatten") continue;
        if (!finder) finder.emplace(solveOf(context));
        context.checkpoint(0);
        applyMend(mesh, edit, finder->editFromWorld(Mend::kKind, edit.anchoring));
    }
    return std::move(mesh.geometry);
}

/// No larger than a map of that size can show. At less than a quarter their pieces would run together.
std::vector<Image<Rgba8>> pagesFor(const TexturedMesh& model, int mapSize) {
    constexpr double kSmallestShare = 0.25, kSurplus = 1.3;
    std::vector<int> sides;
    double pixels = 0;
    for (const std::string& page : model.pages) {
        const PhotoInfo info = parsePhotoInfo(page, "The atlas");
        sides.push_back(maxOf(info.width, info.height));
        pixels += double(info.width) * info.height;
    }
    std::vector<Image<Rgba8>> pages(sides.size());
    parallelFor(pages.size(), [&](std::size_t page) {
        const double share = clampTo(kSurplus * mapSize / std::sqrt(pixels), kSmallestShare, 1.0);
        pages[page] = decodePhoto(model.pages[page], "The atlas", int(share * sides[page]));
    });
    return pages;
}

LitMesh encoded(BakedAsset baked) {
    LitMesh mesh{.textured = std::move(baked.mesh),
                 .tangents = std::move(baked.tangents),
                 .error = baked.error.largest};
    std::string& page = mesh.textured.pages.emplace_back();
    const BakedMaps& maps = baked.maps;
    parallelFor(3, [&](std::size_t map) {
        if (map == 0) mesh.normalMap = encodePng(maps.normals.view());
        if (map == 1) mesh.occlusionMap = encodePng(maps.occlusion.view());
        if (map == 2) page = encodeJpeg(maps.color.view(), {.quality = kColorQuality});
    });
    return mesh;
}

/// The first level's have plain names, and the others' end in "_lod1" and so on.
void noteFigures(StageContext& context, const BakedAsset& baked, const AssetGoal& goal, int level) {
    const std::string suffix = level == 0 ? "" : fmt::format("_lod{}", level);
    const std::string name = level == 0 ? "The asset" : fmt::format("Level {} of the asset", level);
    const std::size_t faces = baked.mesh.faces.size();
    context.note("faces" + suffix, double(faces));
    context.note("error" + suffix, baked.error.shareOf(baked.error.largest));
    if (level == 0) {
        context.note("mean_error", baked.error.shareOf(baked.error.mean));
        context.note("charts", baked.charts);
        context.note("map_size", baked.maps.color.width);
        context.note("map_use", baked.mapUse);
    }
    if (int(faces) > goal.faces && goal.maxError == 0)
        context.warn(
            {"face_budget", fmt::format("{} keeps {} faces rather than {}: with fewer it would fold or "
                                        "lose pieces. Crop the model, or fill its holes.",
                                        name, faces, goal.faces)});
    if (baked.droppedShare > kNoticeableLoss)
        context.warn(
            {"asset_incomplete",
             fmt::format("{} lacks {:.0f} % of the model's area, which is in loose pieces too small for "
                         "its faces. Raise asset.faces, or crop the model.",
                         name, 100 * baked.droppedShare)});
}

void runAsset(StageContext& context) {
    const auto options = context.options<AssetOptions>();
    const int mapSize = options.mapSizeAt(context.quality());
    const auto model = finishedModel(context);
    const std::optional<Geometry> detail = lostDetail(context);
    AssetLevels asset;
    for (int level = 0; level < options.levels; ++level) {
        // A level is seen from twice as far as the last, so it may be twice as wrong.
        const AssetGoal goal{.faces = maxOf(options.faces >> 2 * level, AssetOptions::kFewestFaces),
                             .maxError = minOf(options.maxError * float(1 << level), 1.0f),
                             .mapSize = maxOf(mapSize >> level, AssetOptions::kSmallestMap)};
        std::vector<Image<Rgba8>> pages;
        const BakeSource source{*model, pages, detail ? &*detail : nullptr};
        std::optional<AssetSolver> solver;
        parallelFor(2, [&](std::size_t task) {  // Each keeps one thread busy for a while.
            if (task == 0) solver.emplace(context.backend(), model->geometry, source, goal);
            if (task == 1) pages = pagesFor(*model, goal.mapSize);
        });
        context.drive(*solver, Unit::nth(level, options.levels));
        BakedAsset baked = solver->takeResult();
        noteFigures(context, baked, goal, level);
        asset.levels.push_back(encoded(std::move(baked)));
    }
    context.write(kAsset, std::move(asset));
}

}  // namespace

Stage assetStage(const Plan& plan) {
    Reads reads{{kMesh, kUnsimplifiedMesh}};
    if (anyHas(plan.captures, &CaptureKind::views)) reads.results.push_back(kTexturedMesh);
    Stage stage = mendedByEdits({.name = "asset",
                                 .isOnRequest = true,
                                 .reads = reads,
                                 .settings = {settingsOf<AssetOptions>, settingsOf<QualityOptions>},
                                 .writes = {kAsset},
                                 .effort = 2,
                                 .run = runAsset});
    // Poses are read only to find the frames of edits.
    if (savedEdits<Mend>(plan.project).empty()) return stage;
    return readingInTheWorld(std::move(stage), [](const CaptureKind&) { return Reads{{kPoses}}; });
}

}  // namespace maquette
