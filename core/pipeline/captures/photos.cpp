#include <set>

#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/soundness.h"
#include "core/raster/face_runs.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/depth_maps.h"
#include "core/stereo/fusion.h"
#include "core/stereo/turntable.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

PosedPhotos viewsOfPhotos(const Reader& capture) {
    std::vector<Photo> photos = capture.filesOf(kPoses);
    SparseModel model = *capture.read(kPoses);
    requireSound(model.photos.size() == photos.size());
    if (const auto still = capture.read(kStillMasks)) {
        for (Photo& photo : photos)
            if (const auto* mask = still->of(numberIn(capture.rosterOf(kStillMasks), photo.index)))
                photo.stillMask = {still, mask};
    }
    const std::vector<int> placed = dropUnplaced(model);
    CutModel cut = cutIntoViews(std::move(model));
    PosedPhotos posed{.model = std::move(cut.model)};
    for (std::size_t view = 0; view < cut.cuts.size(); ++view)
        posed.photos.emplace_back(photos[placed[cut.photoOfView[view]]]).cut = cut.cuts[view];
    return posed;
}

/// A photo is there once for each of its views that is chosen.
Roster chosenPhotos(const Reader& capture, const ViewChoice& choose) {
    const auto poses = capture.read(kPoses);
    SparseModel cameras{.lenses = poses->lenses, .photos = poses->photos};
    const std::vector<int> placed = dropUnplaced(cameras);
    const CutModel cut = cutIntoViews(std::move(cameras));
    std::vector<Viewpoint> viewpoints;
    for (int view = 0; view < int(cut.model.photos.size()); ++view)
        viewpoints.push_back({undistortedCamera(cut.model.lensOf(view), longestSideFor(Quality::Normal)),
                              cut.model.photos[view].cameraFromWorld.as<float>()});
    const Roster& all = capture.rosterOf(kPoses);
    Roster chosen;
    for (const int view : choose(viewpoints)) chosen.push_back(photoIn(all, placed[cut.photoOfView[view]]));
    return chosen;
}

std::vector<DepthMap> thinnedDepthMaps(const Reader& capture, const ViewChoice& choose,
                                       const Checkpoint& checkpoint) {
    // A surface, or a tile of one, holds its depth maps at once, so they are thinned to this many pixels.
    constexpr double kMostDepthPixels = 2.5e8;
    const Roster roster = choose ? chosenPhotos(capture, choose) : capture.rosterOf(kDepthMaps);
    std::vector<DepthMap> maps;
    for (const int photo : std::set(roster.begin(), roster.end())) {
        for (const auto& map : depthMapsOf(capture, photo)) {
            const double pixels = double(map->depth.pixels.size()) * double(roster.size());
            maps.push_back(
                thinned(capture.backend(), *map, int(std::ceil(std::sqrt(pixels / kMostDepthPixels)))));
        }
        checkpoint();
    }
    return maps;
}

SeenPoint photoSightings(const Reader& capture, Vec3f position, const Checkpoint& checkpoint) {
    const auto poses = capture.read(kPoses);
    const Roster& roster = capture.rosterOf(kPoses);
    return depthSightings(*poses, position, [&](int photo, Vec3f) -> MeasuredDepth {
        checkpoint();
        for (const auto& map : depthMapsOf(capture, photoIn(roster, photo))) {
            const Vec3f inView = map->cameraFromWorld * position;
            if (!(inView.z > 0) || !map->camera.contains(map->camera.project(inView))) continue;
            const Vec2i at = map->camera.project(inView).as<int>();
            return {map->depth.pixels.downloadOne(std::size_t(at.y) * map->depth.width + at.x),
                    map->camera.fx, inView.z};
        }
        return {};
    });
}

DeviceCloud fusePhotos(StageContext& context, const PosedPhotos& posed) {
    const auto mapOf = [&](int photo) { return depthMapOf(context, posed.photos[photo]); };
    const auto room = context.keepMoreResults();
    std::vector<ViewPlan> plans = planViews(posed.model, 1);
    const std::vector<int> order = workOrder(plans);
    PreparedPhotos<> colors(context, undistorting(posed, [&](int photo) { return mapOf(photo)->camera; }),
                            order);
    FusionSolver solver(context.backend(), std::move(plans), [&](int photo) {
        return FusionInput{mapOf(photo), colors.get(photo)};
    });
    context.drive(solver);
    return solver.cloud();
}

/// Whether the object turned before a still background. If that is its own finding, it warns of it.
bool hasTurned(StageContext& context, const SparseModel& model) {
    const Turntable wish = context.options<TurntableOptions>().turntable;
    if (wish != Turntable::Auto) return wish == Turntable::On;
    const auto backdropPhotos = context.read(kBackdropPhotos);
    if (!backdropPhotos || !isTurntable(model, *backdropPhotos)) return false;
    context.warn(
        {"turntable",
         "The object turned before a still background, so only what most photos have in view is kept. Set "
         "cloud.turntable=off to keep everything."});
    return true;
}

object::DepthMaps someDepthMaps(const Reader& capture, const PosedPhotos& posed) {
    constexpr std::size_t kMost = 24;
    object::DepthMaps maps;
    for (const Photo& view : thinned(posed.photos, kMost)) maps.push_back(depthMapOf(capture, view));
    return maps;
}

void runCloud(StageContext& context) {
    const PosedPhotos posed = withoutHeldOut(context, viewsOfPhotos(context));
    context.workOn(posed.roster());
    const bool turned = hasTurned(context, posed.model);
    writeCloud(context, [&] {
        return objectAlone(
            context,
            turned ? withoutBackdrop(posed.model, fusePhotos(context, posed)) : fusePhotos(context, posed),
            [&] { return someDepthMaps(context, posed); });
    });
}

Stage photoCloudStage(const Plan& plan) {
    return captureCloudStage(
        plan,
        {.version = 3,
         .reads = {.results = {kDepthMaps}, .ifThere = {kBackdropPhotos, kStillMasks}, .filesOf = {kPoses}},
         .settings = {settingsOf<TurntableOptions>, settingsOf<HoldOutOptions>},
         .effort = 2,
         .run = runCloud});
}

}  // namespace

const CaptureKind& photosKind() {
    static const CaptureKind kind{
        .name = "photos",
        .noun = "photo",
        .stages = {MAQUETTE_STAGE(featuresStage), MAQUETTE_STAGE(matchesStage), MAQUETTE_STAGE(camerasStage),
                   MAQUETTE_STAGE(georeferenceStage), MAQUETTE_STAGE(photoObjectStage),
                   MAQUETTE_STAGE(depthStage), photoCloudStage},
        .hasCameras = true,
        .hasPhotos = true,
        .views = {{.ifThere = {kStillMasks}, .filesOf = {kPoses}}, viewsOfPhotos},
        .depthMaps = {{{kDepthMaps, kPoses}}, thinnedDepthMaps},
        .sightings = {{{kPoses, kDepthMaps}}, photoSightings}};
    return kind;
}

}  // namespace maquette
