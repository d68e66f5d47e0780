// The stage "object" of photos.
#include <span>

#include "core/base/placed_photos.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/matching/match_options.h"
#include "core/object/finder.h"
#include "core/object/masks.h"
#include "core/object/trimming.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/joining.h"
#include "core/pipeline/stages/markers.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/steady.h"
#include "core/project/supplied.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/fusion.h"

namespace maquette {
namespace {

using object::Gaze;

/// A rough model comes from at most this many photos of a sitting, at this long side.
constexpr std::size_t kMostRoughPhotos = 48;
constexpr int kRoughSide = 400;

/// Photos that may be one sitting.
struct Group {
    SparseModel model;
    Gaze gaze;
    bool isInMainModel = true;
};

struct RoughModel {
    DeviceCloud cloud;
    object::DepthMaps maps;
};

/// With the masks that "cameras" has made.
std::vector<Photo> filesIn(const StageContext& context, const PortName& port) {
    std::vector<Photo> files = context.filesOf(port);
    if (const auto still = context.read(kStillMasks))
        for (Photo& photo : files)
            if (const auto* mask = still->of(numberIn(context.rosterOf(kStillMasks), photo.index)))
                photo.stillMask = {still, mask};
    return files;
}

SparseModel mainModelOf(const StageContext& context, const Roster& roster) {
    SparseModel main{.photos = std::vector<PhotoPose>(roster.size())};
    std::vector<int> places;
    for (const int photo : context.rosterOf(kPoses)) places.push_back(numberIn(roster, photo));
    requireSound(std::ranges::count(places, -1) == 0);
    insertModel(main, *context.read(kPoses), places);
    return main;
}

std::vector<Group> groupsOf(const StageContext& context, const SparseModel& main) {
    const Gaze gaze = requiredGaze(main);
    std::vector<Group> groups;
    for (SparseModel& sitting : splitIntoSittings(main, gaze)) {
        const Gaze own = Gaze::of(sitting).value_or(gaze);
        groups.push_back({std::move(sitting), own});
    }
    const auto others = context.read(kOtherModels);
    std::vector<bool> isTaken;
    for (const PhotoPose& photo : main.photos) isTaken.push_back(photo.placed);
    for (std::size_t index = 0; others && index < others->size(); ++index) {
        requireSound((*others)[index].photos.size() == main.photos.size());
        std::vector<int> own = placedIn((*others)[index]);
        std::erase_if(own, [&](int photo) { return isTaken[photo]; });
        for (const int photo : own) isTaken[photo] = true;
        const SparseModel part = withOnly((*others)[index], own);
        if (const std::optional<Gaze> ofPart = Gaze::of(part))
            for (SparseModel& sitting : splitIntoSittings(part, *ofPart))
                groups.push_back({std::move(sitting), *ofPart, false});
    }
    return groups;
}

SparseModel straysOf(const SparseModel& main, const std::vector<Group>& groups) {
    std::vector<int> strays = placedIn(main);
    for (const Group& group : groups)
        std::erase_if(strays, [&](int photo) { return group.model.photos[photo].placed; });
    return withOnly(main, strays);
}

RoughModel roughModelOf(StageContext& context, const SparseModel& sitting, const std::vector<Photo>& files,
                        const RoughDepths& work) {
    SparseModel model = withOnly(sitting, thinned(placedIn(sitting), kMostRoughPhotos));
    const std::vector<int> placed = dropUnplaced(model);
    CutModel cut = cutIntoViews(std::move(model));
    PosedPhotos posed{.model = std::move(cut.model)};
    for (std::size_t view = 0; view < cut.cuts.size(); ++view)
        posed.photos.emplace_back(files[placed[cut.photoOfView[view]]]).cut = cut.cuts[view];

    const std::vector<std::shared_ptr<const StereoMap>> maps = roughDepthMaps(context, posed, work);
    std::vector<ViewPlan> plans = planViews(posed.model, 1);
    PreparedPhotos<> colors(context, undistorting(posed, [&](int view) { return maps[view]->camera; }),
                            workOrder(plans));
    FusionSolver solver(context.backend(), std::move(plans), [&](int view) {
        return FusionInput{maps[view], colors.get(view)};
    });
    context.drive(solver, {.progressFrom = work.progressTo, .progressTo = work.progressTo});
    return {solver.cloud(), {maps.begin(), maps.end()}};
}

/// They take the place of the masks that the photos had, and so include those.
FrameMaps masksOf(const SparseModel& model, const std::vector<SketchedSitting>& sittings,
                  const FoundObject& whole, const std::vector<Photo>& files) {
    const std::vector<Vec3f> corners = object::cornersOf(whole.points);
    FrameMaps masks{.ofPhoto = std::vector<int>(files.size(), -1)};
    const std::vector<int> placed = placedIn(model);
    masks.maps.resize(placed.size());
    parallelFor(placed.size(), [&](std::size_t index) {
        const int photo = placed[index];
        const auto own = std::ranges::find(sittings, true,
                                           [&](const auto& one) { return one.model.photos[photo].placed; });
        masks.ofPhoto[photo] = int(index);
        masks.maps[index] = object::maskOf(corners, own == sittings.end() ? FoundObject() : own->object,
                                           model.lensOf(photo), model.photos[photo].cameraFromWorld);
        applyMask(Photo{.stillMask = files[photo].stillMask}, masks.maps[index],
                  [](std::uint8_t& value) { value = 0; });
    });
    return masks;
}

/// Those of the groups that "cameras" has solved apart that are still not in the model.
void writeGroupsApart(StageContext& context, const SparseModel& model, const Roster& roster) {
    const auto others = context.read(kOtherModels);
    if (!others) return;
    std::vector<SparseModel> apart = *others;
    std::erase_if(apart, [&](const SparseModel& part) {
        return std::ranges::count_if(placedIn(part), [&](int photo) { return !model.photos[photo].placed; }) <
               2;
    });
    if (apart.empty())
        return context.audit(
            {"split", true, "The groups of photos that were solved apart are joined on the object."});
    context.write(kOtherModels, std::move(apart), roster);
}

void runObject(StageContext& context) {
    const PortName port = context.read(kOtherModels) ? PortName(kOtherModels) : PortName(kPoses);
    const Roster& roster = context.rosterOf(port);
    context.workOn(roster);
    const std::vector<Photo> files = filesIn(context, port);
    const SparseModel main = mainModelOf(context, roster);
    const std::vector<Group> groups = groupsOf(context, main);
    const float share = kRoughModelShare / float(groups.size());

    std::vector<SketchedSitting> sittings;
    std::optional<ObjectFinder> first;
    for (int index = 0; index < int(groups.size()); ++index) {
        const auto& [model, gaze, isInMainModel] = groups[index];
        const float done = share * float(index + 1);
        const RoughModel rough = roughModelOf(context, model, files, {kRoughSide, done - share, done});
        std::optional<ObjectFinder> later;
        ObjectFinder& finder = (index == 0 ? first : later)
                                   .emplace(context.backend(), rough.cloud, rough.maps, model, gaze,
                                            context.options<ObjectOptions>());
        try {
            context.drive(finder, {.progressFrom = done, .progressTo = done});
            sittings.push_back(
                {{model, finder.found(), rough.maps},
                 groups.size() > 1 ? objectPartOf(rough.cloud, finder.found(), rough.maps) : DeviceCloud(),
                 isInMainModel});
        } catch (const Error& error) {
            if (index == 0 || error.info().code != "no_object") throw;
            leaveOutSitting(context, model, roster, "In them " + error.info().cause + '.');
        }
    }
    SparseModel model = sittings.size() > 1 ? joinSittings(context, sittings, straysOf(main, groups), roster,
                                                           kRoughModelShare)
                                            : sittings.front().model;
    for (const int photo : placedIn(main))
        if (!model.photos[photo].placed)
            context.leaveOut(
                photo,
                "It shares too little of the object with the other photos. Add photos that lead up to it.");
    FoundObject object = sittings.front().object;
    for (const SketchedSitting& sitting : std::span(sittings).subspan(1)) addSitting(object, sitting.object);
    context.note("sittings", double(sittings.size()));
    context.write(kStillMasks, masksOf(model, sittings, object, files), roster);

    const Similarity upright =
        keptObjectFrame(context, model, roster, uprightFrameOf(object), object.points, object.cell);
    context.write(kCloud, first->picture(upright));
    transform(object, upright);
    transform(model, upright);
    writeGroupsApart(context, model, roster);
    if (context.read(kGeoreference) || context.read(kTrueScale)) context.write(kTrueScale, 1);
    writeObject(context, std::move(object), std::move(model), roster);
}

[[noreturn]] void refuseOwnMesh(StageContext&) {
    throw Error({.code = "no_object",
                 .subject = "object.isolate",
                 .cause = "a mesh of your own is used as it is",
                 .remedy = "Set object.isolate=false and crop the mesh, or disable it."});
}

}  // namespace

Stage photoObjectStage(const Plan& plan) {
    // It writes no `kGeoreference`, which ends that of the stage before: the frame is no longer the map's.
    return captureObjectStage(
        plan, {.reads = {.ifThere = {kStillMasks, kFeatures, kPairs, kGeoreference, kTrueScale, kKeptCameras},
                         .filesOf = {kPoses, kOtherModels}},
               .settings = {settingsOf<MatchOptions>, settingsOf<SfmOptions>},
               .writes = {kStillMasks, kOtherModels, kGeoreference, kTrueScale},
               .effort = 4,
               .run = suppliedInput(plan.project, "mesh") != nullptr ? refuseOwnMesh : runObject});
}

}  // namespace maquette
