#include "core/base/statistics.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/supplied.h"
#include "core/pipeline/stages/tile_units.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/supplied.h"
#include "core/stereo/depth_maps.h"
#include "core/surface/fit.h"
#include "core/surface/round_off.h"
#include "core/surface/surface_tiles.h"

namespace maquette {

static void transfer(Archive& archive, TileFreeSpace& space) {
    archive(space.samples, space.bricks, space.cells);
}

static void transfer(Archive& archive, TileContour& tile) {
    archive(tile.positions, tile.evidence, tile.sides);
    requireSound(tile.evidence.size() == tile.positions.size() && tile.sides.size() == tile.positions.size());
    transferFaces(archive, tile.shape, tile.positions.size());
}

namespace {

/// Photos seldom see behind a ledge or a statue, and leave wider holes than a sensor does.
struct PhotoSurfaceOptions : SurfaceOptions {
    PhotoSurfaceOptions() { maxHoleCells = 150; }
};

Key fitKey(const StageContext& context) {
    return context.keyBeforeEdits().add("fit");
}

/// Depth maps of all captures, in the world.
class Witnesses {
public:
    Witnesses(StageContext& context, float progress, const ViewChoice& choose = {}) {
        for (const PlacedCapture& capture : placedCaptures(context)) {
            const auto chooseInCapture = [&](std::vector<Viewpoint> viewpoints) {
                for (Viewpoint& one : viewpoints)
                    one.cameraFromWorld =
                        movedCamera(one.cameraFromWorld.as<double>(), *capture.worldFromCapture).as<float>();
                return choose(viewpoints);
            };
            const auto& offer = capture.results.kind().depthMaps;
            if (!offer) continue;
            const ViewChoice ownChoice = choose && capture.worldFromCapture ? chooseInCapture : choose;
            for (DepthMap& map :
                 offer.get(capture.results, ownChoice, [&] { context.checkpoint(progress); })) {
                if (capture.worldFromCapture) transform(map, *capture.worldFromCapture);
                views_.push_back(maps_.emplace_back(std::move(map)).view());
            }
        }
    }

    [[nodiscard]] const std::vector<DepthView>& views() const { return views_; }

private:
    std::vector<DepthMap> maps_;
    std::vector<DepthView> views_;
};

DeviceMesh roundedAndTested(StageContext& context, DeviceMesh mesh, const Witnesses& witnesses) {
    roundOffPositions(context.backend(), mesh);
    roundOff(context.backend(), mesh);
    context.save(fitKey(context), surfaceFitOf(context.backend(), mesh, witnesses.views()));
    return mesh;
}

template <class Options>
DeviceMesh meshInTiles(StageContext& context, SurfaceTiles& surface) {
    // The shares of the time that lie before the second round, and after it.
    constexpr float kCleared = 0.3f, kContoured = 0.8f;
    const SceneTiles& tiles = surface.tiles();
    const auto witnessesOf = [&](int tile, const Unit& unit) {
        return Witnesses(context, unit.progressFrom,
                         [&](const std::vector<Viewpoint>& all) { return tiles.viewpointsOf(tile, all); });
    };
    TileUnits units(context);
    surface.clear(
        units.share<TileFreeSpace>(tileKeys(context.keyBeforeEdits().add("free"), tiles), [&](int tile) {
            return surface.freeSpaceOf(tile,
                                       witnessesOf(tile, tileSpan(tile, tiles.count(), 0, kCleared)).views());
        }));
    const auto contours =
        units.share<TileContour>(tileKeys(context.keyBeforeEdits().add("contour"), tiles), [&](int tile) {
            const Unit unit = tileSpan(tile, tiles.count(), kCleared, kContoured);
            const Witnesses witnesses = witnessesOf(tile, unit);
            SurfaceSolver solver = surface.solverOf(tile, witnesses.views(), context.options<Options>());
            context.drive(solver, unit);
            return solver.takeTile();
        });
    SurfaceSolver solver = surface.join(contours, context.options<Options>());
    context.drive(solver, {.progressFrom = kContoured});
    units.discard();
    context.note("tiles", tiles.count());
    const auto some = [](const std::vector<Viewpoint>& all) {
        return thinned(firstNumbers(all.size()), kFitViews);
    };
    return roundedAndTested(context, solver.takeMesh(), Witnesses(context, 1, some));
}

template <class Options>
DeviceMesh meshCloud(StageContext& context) {
    const auto cloud = context.read(kCloud);
    SurfaceTiles surface(context.backend(), *cloud, context.options<Options>());
    if (surface.tiles().count() > 1) return meshInTiles<Options>(context, surface);
    leaveToFirstShard(context);
    const Witnesses witnesses(context, 0);
    SurfaceSolver solver(context.backend(), *cloud, witnesses.views(), context.options<Options>());
    context.drive(solver);
    return roundedAndTested(context, solver.takeMesh(), witnesses);
}

/// The mesh is tested as it is made, and the figures are stored with it, for the runs that only trim it.
template <class Options>
void runMesh(StageContext& context) {
    writeMesh(context, [&] { return objectAlone(context, meshCloud<Options>(context)); });
    const auto fit = context.find<SurfaceFit>(fitKey(context));
    if (!fit) return;
    context.keep(fitKey(context));
    const bool isCut =
        !context.edits<Crop>().empty() || !context.edits<ErasePoints>().empty() || isIsolated(context);
    for (const Finding& finding : findingsOf(*fit, isCut)) context.audit(finding);
}

template <class Options>
Stage meshingWith() {
    return {.name = "mesh",
            .version = 5,
            .scope = Scope::Tile,
            .reads = {{kCloud}},
            .readsOfEachCapture = [](const CaptureKind& kind) { return kind.depthMaps.reads; },
            .settings = {settingsOf<Options>},
            .writes = {kMesh},
            .effort = 3,
            .rounds =
                [](std::size_t photos, const SettingValues& settings) {
                    return mayExceedCells(photos, settings, optionsFrom<Options>(settings).tileAboveCells)
                               ? 2
                               : 0;
                },
            .run = runMesh<Options>};
}

void takeMesh(StageContext& context) {
    DeviceMesh mesh = readSuppliedMesh(context);  // Even if it is stored, for the reader's warnings.
    writeMesh(context, [&] { return std::move(mesh); });
}

}  // namespace

Stage meshStage(const Plan& plan) {
    Stage stage = anyHas(plan.captures, &CaptureKind::hasPhotos) ? meshingWith<PhotoSurfaceOptions>()
                                                                 : meshingWith<SurfaceOptions>();
    if (suppliedInput(plan.project, "mesh") != nullptr) {
        stage.scope = Scope::Project;
        stage.reads = {};
        stage.readsOfEachCapture = [](const CaptureKind&) { return Reads{{kPoses, kSuppliedOrigin}}; };
        stage.readsSupplied = true;
        stage.run = takeMesh;
    }
    return trimmedByEdits(std::move(stage));
}

}  // namespace maquette
