#include "core/pipeline/stages/object_stage.h"

#include "core/object/finder.h"
#include "core/object/trimming.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/poses.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

bool isSeenFromBelow(const PlacedCapture& capture) {
    // A capture that `register` has tilted by over 25° is of the object turned over. A camera sees the
    // underside from 12° below the ground.
    constexpr double kUpright = 0.9, kLeastDepression = 0.2;
    const Similarity frame = capture.worldFromCapture.value_or(Similarity{});
    const auto isBelow = [&](const PhotoPose& photo) {
        return normalized(frame * photo.cameraFromWorld.centre()).z < -kLeastDepression;
    };
    return frame.rotation(2, 2) < kUpright ||
           (capture.results.kind().hasCameras &&
            std::ranges::any_of(capture.results.read(kPoses)->photos, isBelow));
}

}  // namespace

void transfer(Archive& archive, FoundObject& object) {
    archive(object.points, object.cell, object.supports, object.neighbours, object.up);
    requireSound(!object.points.empty() && object.cell > 0);
}

Stage captureObjectStage(const Plan& plan, Stage stage) {
    stage.name = "object";
    stage.version = 2;
    stage.scope = Scope::Capture;
    stage.presence =
        optionsFrom<ObjectOptions>(plan.project.settings).isolate ? Presence::On : Presence::Absent;
    stage.reads.results.push_back(kPoses);
    stage.settings.push_back(settingsOf<ObjectOptions>);
    stage.writes.insert(stage.writes.end(), {kPoses, kObject, kCloud});
    return stage;
}

Similarity isolateIn(StageContext& context, const DeviceCloud& rough) {
    SparseModel poses = *context.read(kPoses);
    ObjectFinder finder(context.backend(), rough, {}, poses,
                        context.kind().hasCameras ? std::optional(requiredGaze(poses)) : std::nullopt,
                        context.options<ObjectOptions>());
    context.drive(finder, {.progressFrom = kRoughModelShare});
    FoundObject object = finder.found();
    const Similarity upright = uprightFrameOf(object);
    context.write(kCloud, finder.picture(upright));
    transform(object, upright);
    transform(poses, upright);
    writeObject(context, std::move(object), std::move(poses), context.rosterOf(kPoses));
    return upright;
}

void writeObject(StageContext& context, FoundObject object, SparseModel poses, const Roster& roster) {
    context.note("supports", double(object.supports.size()));
    context.write(kObject, std::move(object));
    writePoses(context, std::move(poses), roster);
}

DeviceCloud objectAlone(const Reader& capture, DeviceCloud cloud,
                        const std::function<object::DepthMaps()>& maps) {
    const auto object = capture.read(kObject);
    return object ? objectPartOf(cloud, *object, maps ? maps() : object::DepthMaps()) : std::move(cloud);
}

DeviceMesh objectAlone(const Reader& project, DeviceMesh mesh) {
    const std::vector<PlacedCapture> placed = placedCaptures(project);
    if (!isIsolated(project)) return mesh;
    if (std::ranges::none_of(placed, isSeenFromBelow)) {
        const std::vector<SupportPlane> supports = placed.front().results.read(kObject)->supports;
        mesh = cutAtGround(std::move(mesh), supports.empty());
        if (!supports.empty()) mesh = withoutApron(mesh, supports.front().tolerance);
    }
    return withoutScraps(std::move(mesh));
}

bool isIsolated(const Reader& project) {
    const std::vector<PlacedCapture> placed = placedCaptures(project);
    return !placed.empty() && placed.front().results.read(kObject);
}

}  // namespace maquette
