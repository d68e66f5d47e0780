#include "core/pipeline/stages/elevation_stage.h"

#include <fmt/core.h>

#include "core/base/transform.h"
#include "core/map/canopy.h"
#include "core/map/elevation.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/maps.h"
#include "core/pipeline/photos/passing_photos.h"
#include "core/pipeline/stages/raster_output.h"
#include "core/project/soundness.h"

namespace maquette {

static void transfer(Archive& archive, ContourLine& line) {
    archive(line.height, line.points);
}

void transfer(Archive& archive, ContourLines& contours) {
    archive(contours.interval, contours.lines);
    requireSound(contours.interval > 0);
}

void transfer(Archive& archive, RasterIndex& index) {
    constexpr int kMostAcross = 1 << 28;
    archive(index.shape, index.tileBytes);
    const Vec2i size = index.shape.size;
    requireSound(minOf(size.x, size.y) > 0 && maxOf(size.x, size.y) < kMostAcross &&
                 index.tileBytes.size() == 4 * index.shape.blockCount());
}

void transfer(Archive& archive, ElevationModels& models) {
    MapSystem& system = models.system;
    archive(models.layout, system.name, system.title, system.wkt, system.epsg, system.verticalEpsg,
            system.unitM, system.heightUnitM, system.unit, system.heightUnit, system.heightsFrom,
            models.isInMetres, models.isLevel, models.hasGivenSize, models.surface, models.terrain,
            models.coarse.heights, models.coarse.margin);
    if (archive.readsOlderThan(2))
        models.coarse.canopy = Image<float>(models.coarse.margin.width, models.coarse.margin.height);
    else
        archive(models.coarse.canopy);
    const MapLayout& layout = models.layout;
    const Vec2i size{layout.cells.width, layout.cells.height};
    requireSound(layout.cells.cell > 0 && layout.pixelsPerCell > 0 && layout.cellsPerCoarse > 0 &&
                 double(layout.pixelsPerCell) * maxOf(size.x, size.y) < INT_MAX / 2 &&
                 models.surface.shape.size == size && models.terrain.shape.size == size);
    for (const Image<float>* image : {&models.coarse.heights, &models.coarse.margin, &models.coarse.canopy})
        requireSound(image->width == layout.coarse().width && image->height == layout.coarse().height);
}

namespace {

/// The poses of the captures that have cameras, in the world: the photos, or else the frames.
SparseModel camerasOf(const Reader& project) {
    for (const auto flag : {&CaptureKind::hasPhotos, &CaptureKind::hasCameras})
        for (const auto& [results, worldFromCapture] : placedCaptures(project)) {
            if (!(results.kind().*flag)) continue;
            const auto poses = results.read(kPoses);
            SparseModel cameras{poses->lenses, poses->photos};
            if (worldFromCapture) transform(cameras, *worldFromCapture);
            return cameras;
        }
    return {};
}

/// The plane that the user has chosen, seen from the cameras' side; nothing for the ground.
std::optional<Similarity> planeFromWorld(const StageContext& context, const MapFrame& frame,
                                         const CloudSample& sample) {
    const Vec3d up = normalized(frame.flatFromWorld().linear.rows[2]);
    for (const MapPlane& plane : context.edits<MapPlane>()) {
        const Similarity worldFromEdit =
            inverse(FrameFinder(solveOf(context)).editFromWorld(MapPlane::kKind, plane.anchoring));
        const Vec3d a = worldFromEdit * plane.points.at(0), along = worldFromEdit * plane.points.at(1) - a;
        Vec3d normal = normalized(cross(along, worldFromEdit * plane.points.at(2) - a));
        double facing = 0;
        for (const Vec3f own : sample.normals) facing += dot(own.as<double>(), normal);
        normal = facing < 0 ? -normal : normal;
        // A plane that is nearly level has no top, so its first two points run from left to right.
        constexpr double kNearlyLevel = 0.95;
        return planeFrame(a, normal, std::abs(dot(normal, up)) > kNearlyLevel ? cross(normal, along) : up);
    }
    if (context.options<ElevationOptions>().plane == MapPlaneChoice::Ground) return {};
    if (const auto facade = facadeFrame(sample, up)) return facade;
    throw Error(
        {.code = "no_map",
         .subject = "map.plane",
         .cause = "the cloud shows no wall",
         .remedy = "Set map.plane=ground, or give three points with \"maquette edit PROJECT map-plane\".",
         .fault = Fault::Job});
}

/// In metres. On a wall, y is the height that the map has.
MapSheet sheetOnPlane(const MapFrame& frame, const Similarity& planeFromWorld) {
    const auto warpOf = [](const Similarity& similarity) {
        return MapWarp{similarity.translation, similarity.rotation * similarity.scale};
    };
    const Similarity sheetFromWorld = Similarity{.scale = frame.worldUnitM()} * planeFromWorld;
    return {warpOf(sheetFromWorld),
            warpOf(inverse(sheetFromWorld)),
            {0, frame.mapFromWorld({}).z * frame.system().heightUnitM, 0}};
}

void warnOfCoordinates(StageContext& context, const MapFrame& frame, bool isLevel) {
    if (isLevel)
        for (const Warning& warning : frame.warnings()) context.warn(warning);
    if (!frame.isInMetres())
        context.warn({"local_map",
                      "The maps are in local coordinates, with no scale and no north. Give GPS positions or "
                      "control points to put them on the earth, or set a scale to get metres."});
    else if (isLevel && frame.isLocal())
        context.warn(
            {"local_map",
             "The maps are in local coordinates, which a GIS cannot place. Give GPS positions or control "
             "points to put them on the earth."});
}

void runElevation(StageContext& context, const MapFrame& frame) {
    const auto options = context.options<ElevationOptions>();
    const auto cloud = context.read(kCloud);
    CloudSample sample = sampleOfCloud(context.backend(), *cloud);
    const SparseModel cameras = camerasOf(context);
    const bool isTurned =
        cameras.photos.empty() && isInsideOut(sample, normalized(frame.flatFromWorld().linear.rows[2]));
    if (isTurned)
        for (Vec3f& normal : sample.normals) normal = -normal;
    const std::optional<Similarity> plane = planeFromWorld(context, frame, sample);
    const MapLayout layout = layOutMap(plane ? sheetOnPlane(frame, *plane) : levelSheetOf(frame), sample,
                                       cameras, frame.isInMetres(), options);

    // What the user has cut from the cloud stays out of the orthophoto too.
    const bool hasMargin = !plane && looksDown(cameras, layout.sheet) && context.edits<Crop>().empty() &&
                           context.edits<ErasePoints>().empty();
    const auto hasPhotos = [](const PlacedCapture& one) { return one.results.kind().hasPhotos; };
    const bool findsTrees = hasMargin && context.options<CanopyOptions>().findsTrees &&
                            std::ranges::any_of(placedCaptures(context), hasPhotos);
    const PosedPhotos posed = findsTrees ? viewsOf(context) : PosedPhotos{};
    std::optional<RasterOutput<float>> surface, terrain;
    ElevationSolver solver(
        context.backend(), *cloud, layout, (plane && !isTurned) || !cameras.photos.empty(),
        hasMargin ? cameras : SparseModel{},
        [&](const RasterGrid& grid, Vec2i place, DeviceImage<float> top, DeviceImage<float> ground) {
            if (!surface) surface.emplace(context, kSurfaceBlocks, grid);
            if (!terrain) terrain.emplace(context, kTerrainBlocks, grid);
            surface->add(place, std::move(top));
            terrain->add(place, std::move(ground));
        },
        options);
    if (findsTrees) solver.findTreesIn(posed.model, passingPhotos(context, posed));
    context.drive(solver);
    CoarseTerrain coarse = solver.coarseTerrain();
    const std::vector<std::uint8_t> classes =
        maps::classesOf({context.backend(), sample.positions}, solver.layout(), coarse);
    const double ground = double(std::ranges::count(classes, maps::kGround)) / double(classes.size());
    context.write(kElevation,
                  {solver.layout(), plane ? MapSystem{.heightsFrom = "the map's plane"} : frame.system(),
                   frame.isInMetres(), !plane, options.pixelSize > 0, surface->finish(), terrain->finish(),
                   std::move(coarse)});
    context.write(kContours, solver.contours());

    context.note("contours", double(solver.contours().lines.size()));
    context.note("pixel_size", (options.pixelSize > 0 ? layout.pixels() : layout.cells).cell);
    context.note("area", solver.area());
    context.note("ground", ground);
    context.note("filled", solver.filledShare());
    if (solver.canopyArea() > 0) context.note("tree_area", solver.canopyArea());
    context.note("contour_interval", solver.contours().interval);
    warnOfCoordinates(context, frame, !plane);
    if (constexpr double kMuch = 0.1; solver.filledShare() > kMuch)
        context.warn(
            {"map_filled",
             fmt::format("{:.0f} % of the map has no measured point, so its heights there are estimates. "
                         "Trees, water, bare surfaces and too little overlap cause that.",
                         100 * solver.filledShare())});
}

}  // namespace

Stage elevationStage(const Plan& plan) {
    const Stage stage{.name = "elevation",
                      .version = 2,
                      .isOnRequest = true,
                      .reads = {{kCloud}},
                      .readsOfEachCapture =
                          [](const CaptureKind& kind) { return kind.hasPhotos ? kind.views.reads : Reads{}; },
                      .settings = {settingsOf<ElevationOptions>, settingsOf<CanopyOptions>},
                      .edits = {savedEdits<MapPlane>, savedEdits<Crop>, savedEdits<ErasePoints>},
                      .writes = {kElevation, kSurfaceBlocks, kTerrainBlocks, kContours}};
    return onTheMap(stage, plan, runElevation);
}

}  // namespace maquette
