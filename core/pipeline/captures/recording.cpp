#include "core/base/statistics.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/object/finder.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/frame_reader.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/track_stage.h"
#include "core/pipeline/stages/trim.h"
#include "core/project/input_contents.h"
#include "core/project/soundness.h"
#include "core/surface/tiling.h"
#include "core/tracking/key_frames.h"

namespace maquette {
namespace {

/// What the stage "track" has left.
struct Tracked {
    std::shared_ptr<const Recording> recording;
    std::shared_ptr<const SparseModel> poses;
    std::vector<Photo> frames;

    explicit Tracked(const Reader& capture)
        : recording(capture.read(kRecording)), poses(capture.read(kPoses)), frames(capture.filesOf(kPoses)) {
        requireSound(recording && poses->photos.size() == frames.size());
    }

    [[nodiscard]] std::vector<int> keyFrames() const {
        return tracking::keyFrames(*poses, recording->sensor);
    }
    [[nodiscard]] FrameReader reader(std::vector<int> order) const {
        return {frames, recording->sensor.depthCamera, FrameReader::Unreached::Throws, std::move(order),
                recording->floatScale};
    }
};

Reads trackedReads() {
    return {.results = {kRecording}, .filesOf = {kPoses}};
}

/// A frame is tracked even if its colour image is broken; that stage has warned of it.
bool hasColor(const Photo& frame) try {
    return !colorOf(frame).path.empty() && decodePhoto(readColorFile(frame), frame.name, 1).width > 0;
} catch (const Error& error) {
    if (isOutOfReach(error)) throw;
    return false;
}

PosedPhotos keyFrameViews(const Reader& capture) {
    const Tracked tracked(capture);
    const tracking::Sensor& sensor = tracked.recording->sensor;
    // Some apps save a photo with only some of their frames.
    SparseModel colored = *tracked.poses;
    for (std::size_t frame = 0; frame < colored.photos.size(); ++frame)
        if (colorOf(tracked.frames[frame]).path.empty()) colored.photos[frame].placed = false;
    const std::vector<int> keys = tracking::keyFrames(colored, sensor);
    std::vector<std::uint8_t> isColored(keys.size());
    parallelFor(keys.size(),
                [&](std::size_t i) { isColored[i] = hasColor(tracked.frames[keys[i]]) ? 1 : 0; });
    const Rigid3d colorFromDepth{.translation = sensor.colorFromDepth.as<double>()};
    PosedPhotos posed{.model = {.lenses = {lensOf(sensor.colorCamera)}}};
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (isColored[i] == 0) continue;
        posed.photos.push_back(colorOf(tracked.frames[keys[i]]));
        posed.model.photos.push_back(
            {true, 0, colorFromDepth * tracked.poses->photos[keys[i]].cameraFromWorld});
    }
    return posed;
}

std::vector<DepthMap> keyFrameDepths(const Reader& capture, const ViewChoice& choose,
                                     const Checkpoint& checkpoint) {
    const Tracked tracked(capture);
    std::vector<int> keys = tracked.keyFrames();
    std::vector<Viewpoint> viewpoints;
    for (const int frame : keys)
        viewpoints.push_back({tracked.recording->sensor.depthCamera,
                              tracked.poses->photos[frame].cameraFromWorld.as<float>()});
    if (choose) keys = picked(keys, choose(viewpoints));
    FrameReader reader = tracked.reader(keys);
    std::vector<DepthMap> maps;
    for (const int frame : keys) {
        maps.push_back(tracking::witnessOf(capture.backend(), tracked.recording->sensor,
                                           reader.read(frame)->depth,
                                           tracked.poses->photos[frame].cameraFromWorld));
        checkpoint();
    }
    return maps;
}

SeenPoint keyFrameSightings(const Reader& capture, Vec3f position, const Checkpoint& checkpoint) {
    const Tracked tracked(capture);
    const tracking::Sensor& sensor = tracked.recording->sensor;
    const std::vector<int> keys = tracked.keyFrames();
    return depthSightings(*tracked.poses, position, [&](int frame, Vec3f inCamera) -> MeasuredDepth {
        if (!std::ranges::binary_search(keys, frame)) return {};
        checkpoint();
        const Image<std::uint16_t> depth = decodeDepth(
            readFile(tracked.frames[frame].path), tracked.frames[frame].name, tracked.recording->floatScale);
        const Vec2i at = sensor.depthCamera.project(inCamera).as<int>();
        if (at.x < 0 || at.y < 0 || at.x >= depth.width || at.y >= depth.height) return {};
        return {float(depth(at.x, at.y)) / sensor.unitsPerMetre, sensor.depthCamera.fx};
    });
}

/// The poses without those of the key frames that are held out.
SparseModel posesToFuse(const StageContext& context, const Tracked& tracked) {
    SparseModel poses = *tracked.poses;
    const int every = context.options<HoldOutOptions>().every;
    if (every == 0) return poses;
    const std::vector<Photo> views = keyFrameViews(context).photos;
    const std::vector<bool> isHeldOut = heldOutAmong(views, every);
    for (std::size_t view = 0; view < views.size(); ++view)
        if (isHeldOut[view])
            poses.photos[numberIn(context.rosterOf(kPoses), views[view].index)].placed = false;
    return poses;
}

DeviceCloud fuseFrames(StageContext& context) {
    const Tracked tracked(context);
    FrameReader reader = tracked.reader(firstNumbers(tracked.frames.size()));
    const float voxelSizeM =
        tracked.recording->voxelSizeM * std::array{2.0f, 1.0f, 0.5f}[std::size_t(context.quality())];
    tracking::FrameFusion fusion(context.backend(), tracked.recording->sensor, voxelSizeM,
                                 posedFrames(posesToFuse(context, tracked)), reader.source());
    context.drive(fusion);
    return fusion.cloud();
}

void runCloud(StageContext& context) {
    context.workOn(context.rosterOf(kPoses));
    writeCloud(context, [&] { return objectAlone(context, fuseFrames(context)); });
}

void runObject(StageContext& context) {
    constexpr std::size_t kMostRoughFrames = 60;
    context.workOn(context.rosterOf(kPoses));
    const Tracked tracked(context);
    static_cast<void>(requiredGaze(*tracked.poses));  // Before the long work.
    const std::vector<tracking::PosedFrame> frames = thinned(posedFrames(*tracked.poses), kMostRoughFrames);
    std::vector<int> order;
    for (const tracking::PosedFrame& posed : frames) order.push_back(posed.frame);
    FrameReader reader = tracked.reader(order);
    tracking::FrameFusion fusion(context.backend(), tracked.recording->sensor, tracked.recording->voxelSizeM,
                                 frames, reader.source());
    context.drive(fusion, {.progressTo = kRoughModelShare});
    isolateIn(context, fusion.cloud());
}

Stage recordingObjectStage(const Plan& plan) {
    return captureObjectStage(plan, {.reads = trackedReads(), .run = runObject});
}

Stage recordingCloudStage(const Plan& plan) {
    return captureCloudStage(plan, {.reads = trackedReads(),
                                    .settings = {settingsOf<QualityOptions>, settingsOf<HoldOutOptions>},
                                    .effort = 2,
                                    .run = runCloud});
}

}  // namespace

const CaptureKind& recordingKind() {
    static const CaptureKind kind{
        .name = "rgbd",
        .noun = "frame",
        .stages = {MAQUETTE_STAGE(trackStage), recordingObjectStage, recordingCloudStage},
        .isMeasured = true,
        .isInMetres = true,
        .hasCameras = true,
        .isInTime = true,
        .views = {trackedReads(), keyFrameViews},
        .depthMaps = {trackedReads(), keyFrameDepths},
        .sightings = {trackedReads(), keyFrameSightings}};
    return kind;
}

}  // namespace maquette
