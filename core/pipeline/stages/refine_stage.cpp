#include "core/pipeline/stages/refine_stage.h"

#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/tile_units.h"
#include "core/pipeline/stages/trim.h"
#include "core/refine/refine_tiles.h"
#include "core/stereo/undistort.h"
#include "core/surface/round_off.h"

namespace maquette {

static void transfer(Archive& archive, RefineDetails& details) {
    if (Buffer<Vec3f> normalsBefore; archive.readsOlderThan(2))
        archive(details.positionsBefore, normalsBefore);
    else
        archive(details.shifts);
    archive(details.movements, details.consistencies, details.pairs);
}

static void transfer(Archive& archive, RefinedTile& tile) {
    archive(tile.positions, tile.traits, tile.pairs, tile.consistency);
    requireSound(tile.traits.size() == tile.positions.size());
    transferFaces(archive, tile.shape, tile.positions.size());
}

namespace {

constexpr Port<RefineDetails> kRefineDetails{{"refine_details", 2}};

/// The share of the stage's time that reading the photos takes, and that all tiles take.
constexpr float kReadingShare = 0.1f, kTilesShare = 0.97f;

int longestSideOf(const RefineOptions& options, Quality quality) {
    constexpr int kSmallest = 64;
    return options.maxSize > 0 ? maxOf(options.maxSize, kSmallest) : longestSideFor(quality);
}

/// The photos as refinement takes them.
struct Undistorted {
    const PosedPhotos& posed;
    int longestSide;

    [[nodiscard]] Viewpoint viewpointOf(int photo) const {
        return {undistortedCamera(posed.model.lensOf(photo), longestSide),
                posed.model.photos[photo].cameraFromWorld.as<float>()};
    }
    [[nodiscard]] FittedPhotos reader(Backend& backend, PhotoService& service,
                                      const std::vector<int>& order) const {
        return {backend, service,
                undistorting(posed, [this](int photo) { return viewpointOf(photo).camera; }), order};
    }
    [[nodiscard]] RefinePhoto whole(FittedPhotos& reader, int photo) const {
        const DeviceImage<Rgba8> image = reader.take(photo);
        const auto [camera, cameraFromWorld] = viewpointOf(photo);
        return makeRefinePhoto(*image.pixels.backend(), image, camera, cameraFromWorld, photo);
    }
};

RefineOptions optionsOf(const StageContext& context) {
    auto options = context.options<RefineOptions>();
    // What the user has erased stays a hole, however small.
    if (!context.edits<ErasePoints>().empty() || !context.edits<EraseFaces>().empty())
        options.maxHoleEdges = 0;
    return options;
}

RefineSolver solverOfWhole(StageContext& context, const DeviceMesh& mesh, const Undistorted& source) {
    leaveToFirstShard(context);
    const std::vector<int> all = firstNumbers(source.posed.photos.size());
    FittedPhotos reader = source.reader(context.backend(), context.photoService(), all);
    std::vector<RefinePhoto> photos;
    for (const int photo : all) {
        context.checkpoint(kReadingShare * float(photo) / float(all.size()));
        photos.push_back(source.whole(reader, photo));
    }
    return {context.backend(), mesh, std::move(photos), optionsOf(context)};
}

/// Refines the tiles, and leaves only the last step to the solver.
RefineSolver solverOfTiles(StageContext& context, TileUnits& units, const RefineTiles& mesh,
                           const Undistorted& source) {
    const SceneTiles& tiles = mesh.tiles();
    std::vector<Viewpoint> viewpoints;
    for (const int photo : firstNumbers(source.posed.photos.size()))
        viewpoints.push_back(source.viewpointOf(photo));
    const auto refineTile = [&](int tile) {
        const Unit unit = tileSpan(tile, tiles.count(), 0, kTilesShare);
        RefineTiles::Patch patch = mesh.patchOf(tile);
        const std::vector<int> wanted = tiles.viewpointsOf(tile, viewpoints);
        FittedPhotos reader = source.reader(context.backend(), context.photoService(), wanted);
        std::vector<RefinePhoto> photos;
        for (const int photo : wanted) {
            context.checkpoint(unit.progressFrom);
            if (auto part = mesh.photoOf(patch, reader.take(photo), viewpoints[photo], photo))
                photos.push_back(std::move(*part));
        }
        RefineSolver solver(std::move(patch.mesh), std::move(photos), optionsOf(context));
        context.drive(solver, unit);
        return mesh.resultOf(tile, solver);
    };
    context.note("tiles", tiles.count());
    return mesh.join(units.share<RefinedTile>(tileKeys(context.key(), tiles), refineTile),
                     optionsOf(context));
}

void runRefine(StageContext& context) {
    const std::vector<PlacedCapture> placed = placedCaptures(context);
    if (std::ranges::none_of(placed, [](const PlacedCapture& one) { return one.results.kind().hasPhotos; }))
        return context.passOn(kMesh);
    const PosedPhotos posed = withoutHeldOut(context, viewsOf(context));
    context.workOn(posed.roster());
    const Undistorted source{posed, longestSideOf(optionsOf(context), context.quality())};
    const int tileCount = tileCountFor(context.read(kMesh)->faces.size(), optionsOf(context).tileAboveFaces);
    TileUnits units(context);
    RefineSolver solver =
        tileCount == 1
            ? solverOfWhole(context, *context.read(kMesh), source)
            : solverOfTiles(context, units, {context.backend(), *context.read(kMesh), tileCount}, source);
    context.drive(solver, {.progressFrom = tileCount == 1 ? kReadingShare : kTilesShare});
    units.discard();
    DeviceMesh mesh = solver.takeMesh();
    RefineDetails details = solver.details();
    holdOutOfCuts(context, mesh.positions, std::exchange(details.positionsBefore, {}));
    roundOff(context.backend(), mesh);
    if (solver.pairCount() == 0)
        context.warn({"not_refined",
                      "No two photos see the mesh from places between 2.5 and 50 degrees apart, so it is not "
                      "refined."});
    context.note("faces", mesh.faces.count());
    context.note("vertices", mesh.positions.count());
    context.note("consistency", solver.consistency());
    context.write(kMesh, std::move(mesh));
    context.write(kRefineDetails, std::move(details), posed.roster());
}

}  // namespace

std::shared_ptr<const Snapshot> refineResultOf(const Workspace& workspace) {
    const Reader results = workspace.resultsAt("refine");
    const auto details = results.read(kRefineDetails);
    if (!details) return nullptr;
    const auto mesh = results.read(kMesh);
    requireSound(details->positionsBefore.size() + details->shifts.size() == mesh->positions.size() &&
                 (details->positionsBefore.empty() || details->shifts.empty()));
    return snapshotOf(results.backend(), *mesh, *details);
}

Roster refinedPhotosOf(const Workspace& workspace) {
    if (workspace.stage("refine").manifest) return workspace.resultsAt("refine").rosterOf(kRefineDetails);
    for (const PlacedCapture& capture : placedCaptures(workspace.results()))
        if (capture.results.kind().hasPhotos) return capture.results.rosterOf(kPoses);
    return {};
}

RefinePhoto loadRefinePhoto(const Workspace& workspace, int photo) {
    const SettingValues& settings = workspace.project().settings;
    const PosedPhotos posed = viewsOf(workspace.results());
    const int number = numberIn(posed.roster(), photo);
    require(number >= 0, "the photo is placed");
    const int side =
        longestSideOf(optionsFrom<RefineOptions>(settings), optionsFrom<QualityOptions>(settings).quality);
    PhotoService service;
    const Undistorted source{posed, side};
    FittedPhotos reader = source.reader(workspace.store().backend(), service, {number});
    return source.whole(reader, number);
}

Stage refineStage(const Plan& plan) {
    const bool isOn = optionsFrom<RefineOptions>(plan.project.settings).enabled;
    return readingInTheWorld(
        {.name = "refine",
         .version = 4,
         .scope = Scope::Tile,
         .presence = !anyHas(plan.captures, &CaptureKind::hasPhotos) ? Presence::Absent
                     : isOn                                          ? Presence::On
                                                                     : Presence::Off,
         .reads = {{kMesh}},
         .settings = {settingsOf<QualityOptions>, settingsOf<RefineOptions>, settingsOf<HoldOutOptions>},
         .edits = {savedEdits<Crop>, savedEdits<ErasePoints>, savedEdits<EraseFaces>},
         .writes = {kMesh, kRefineDetails},
         .effort = 6,
         .rounds =
             [](std::size_t photos, const SettingValues& settings) {
                 constexpr double kFacesPerCell = 2;
                 return mayExceedCells(photos, settings,
                                       optionsFrom<RefineOptions>(settings).tileAboveFaces / kFacesPerCell)
                            ? 1
                            : 0;
             },
         .run = runRefine},
        [isCut = isCutByEdits(plan.project)](const CaptureKind& kind) {
            return (kind.hasPhotos ? kind.views.reads : Reads{}) + (isCut ? readsToFindCuts(kind) : Reads{});
        });
}

}  // namespace maquette
