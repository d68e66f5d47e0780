// track, cloud and mesh, for a depth-camera recording.
#include <fmt/core.h>

#include "core/base/text.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/stages/mesh_stage.h"
#include "core/pipeline/stages/recording_setup.h"
#include "core/pipeline/trim.h"
#include "core/project/transfers.h"
#include "core/surface/options.h"
#include "core/tracking/floor.h"
#include "core/tracking/fusion.h"
#include "core/tracking/tracker.h"

namespace maquette {
namespace {

using tracking::FrameFate;

constexpr int kWitnessWidth = 320;

/// "a, b to e, and 12 more", for frames in rising order.
std::string namesOf(const std::vector<int>& frames, const std::vector<Photo>& photos) {
    constexpr std::size_t kMostRuns = 8;
    std::vector<std::string> runs;
    std::size_t end = 0;
    while (end < frames.size() && runs.size() < kMostRuns) {
        const int first = frames[end++];
        while (end < frames.size() && frames[end] == frames[end - 1] + 1) ++end;
        runs.push_back(photos[first].name +
                       (frames[end - 1] > first ? " to " + photos[frames[end - 1]].name : ""));
    }
    if (end < frames.size()) runs.push_back(fmt::format("and {} more", frames.size() - end));
    return joined(runs, ", ");
}

void reportFrames(StageContext& context, const tracking::TrackResult& result, const FrameReader& reader) {
    std::vector<int> leftOut, ambiguous, colorless;
    int recovered = 0;
    for (int index = 0; index < int(result.frames.size()); ++index) {
        const tracking::TrackedFrame& frame = result.frames[index];
        if (!reader.colorProblems()[index].empty()) colorless.push_back(index);
        recovered += frame.fate == FrameFate::Recovered ? 1 : 0;
        if (frame.hasPose()) continue;
        (frame.fate == FrameFate::IllConditioned ? ambiguous : leftOut).push_back(index);
        context.leaveOut(index, frame.reason);
    }
    const auto warn = [&](const char* code, const std::vector<int>& frames, const std::string& what) {
        if (!frames.empty())
            context.warn(
                {code, fmt::format("{} of {}: {}. {}", frames.size(), counted(result.frames.size(), "frame"),
                                   namesOf(frames, context.photos()), what)});
    };
    warn("lost_frames", leftOut, "These could not be tracked and are not in the model; each has its reason.");
    warn("ill_conditioned", ambiguous,
         "These show too little to fix their poses and are not in the model. Keep corners or patterns in "
         "view.");
    if (!colorless.empty())
        warn("missing_color", colorless,
             "These are used without colour. " + reader.colorProblems()[colorless.front()]);
    context.note("frames_tracked", double(result.frames.size() - leftOut.size() - ambiguous.size()));
    context.note("frames_recovered", recovered);
    context.note("loops", result.loopsClosed);
}

std::vector<tracking::PosedFrame> posedFrames(const SparseModel& model) {
    std::vector<tracking::PosedFrame> frames;
    for (int frame = 0; frame < int(model.photos.size()); ++frame)
        if (model.photos[frame].placed)
            frames.push_back({frame, inverse(model.photos[frame].cameraFromWorld).as<float>()});
    return frames;
}

void runTrack(StageContext& context) {
    std::vector<Warning> warnings;
    const Recording recording =
        setUpRecording(context.workspace(), context.options<RecordingOptions>(), warnings);
    for (Warning& warning : warnings) context.warn(std::move(warning));
    const Pinhole& camera = recording.sensor.depthCamera;
    FrameReader reader(context.workspace());
    reader.expectSize(camera);
    tracking::Tracker tracker(context.backend(), recording.sensor, recording.voxelSizeM,
                              int(context.photos().size()), reader.source(),
                              context.options<tracking::TrackOptions>());
    context.drive(tracker);
    const tracking::TrackResult result = tracker.result();
    reportFrames(context, result, reader);

    SparseModel model{.lenses = {lensOf(camera)}};
    for (const tracking::TrackedFrame& frame : result.frames)
        model.photos.push_back(
            {.placed = frame.hasPose(), .cameraFromWorld = inverse(frame.worldFromCamera)});
    if (model.placedCount() == 0)
        throw Error({.code = "no_depth",
                     .subject = "The recording",
                     .cause = "no frame has enough depths within range",
                     .remedy = "Check rgbd.depth_scale and rgbd.max_depth."});
    standUpright(model, std::vector<int>(model.photos.size(), 1));
    transform(model, {.rotation = tracking::levelledFromWorld(context.backend(), recording.sensor,
                                                              posedFrames(model), reader.source())});
    context.output(std::move(model));
    const Key key = context.unitKey().add(context.recipeKey()).add("recording");
    context.save(key, recording);
    context.outputFor(kRecordingPart, key);
}

DeviceCloud fuseFrames(StageContext& context) {
    const Recording recording = recordingOf(context.workspace());
    const auto model = solvedPoses(context.workspace());

    FrameReader reader(context.workspace());
    reader.expectSize(recording.sensor.depthCamera);
    const float voxelSizeM =
        recording.voxelSizeM * std::array{2.0f, 1.0f, 0.5f}[std::size_t(context.quality())];
    tracking::FrameFusion fusion(context.backend(), recording.sensor, voxelSizeM, posedFrames(*model),
                                 reader.source());
    context.drive(fusion);
    return fusion.cloud();
}

/// One pixel in `stride` each way, in metres.
DepthMap witnessOf(Backend& backend, const tracking::Sensor& sensor, const Image<std::uint16_t>& raw,
                   const Rigid3d& cameraFromWorld) {
    tracking::Sensor small = sensor;
    const int stride = ceilDiv(raw.width, kWitnessWidth);
    small.depthCamera = sensor.depthCamera.resized(raw.width / stride, maxOf(raw.height / stride, 1));
    tracking::FrameImages images{.depth = {small.depthCamera.width, small.depthCamera.height}};
    for (int y = 0; y < images.depth.height; ++y)
        for (int x = 0; x < images.depth.width; ++x)
            images.depth(x, y) = raw((2 * x + 1) * raw.width / (2 * images.depth.width),
                                     (2 * y + 1) * raw.height / (2 * images.depth.height));
    return {small.depthCamera, cameraFromWorld.as<float>(),
            tracking::uploadFrame(backend, small, images).depth};
}

/// The key frames tell the surface module which space is free.
DeviceMesh meshFrames(StageContext& context) {
    const tracking::Sensor sensor = recordingOf(context.workspace()).sensor;
    const auto model = solvedPoses(context.workspace());
    FrameReader reader(context.workspace());
    reader.expectSize(sensor.depthCamera);
    std::vector<DepthMap> maps;
    std::vector<DepthView> views;
    const std::vector<int> keys = keyFrames(context.workspace());
    constexpr std::size_t kBatch = 16;
    for (std::size_t first = 0; first < keys.size(); first += kBatch) {
        const std::vector<int> batch(keys.data() + first, keys.data() + minOf(first + kBatch, keys.size()));
        const auto images = reader.read(batch);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (!images[i]->problem.empty()) continue;
            maps.push_back(witnessOf(context.backend(), sensor, images[i]->depth,
                                     model->photos[batch[i]].cameraFromWorld));
            views.push_back(maps.back().view());
        }
        context.checkpoint(0);
    }
    return meshCloud(context, views);
}

}  // namespace

Stage trackStage() {
    return {.name = "track",
            .settings = {settingsOf<RecordingOptions>, settingsOf<tracking::TrackOptions>},
            .effort = 6,
            .run = runTrack};
}

Stage recordingCloudStage() {
    return {.name = "cloud",
            .settings = {settingsOf<QualityOptions>},
            .editKinds = {"crop", "erase_points"},
            .effort = 2,
            .run = [](StageContext& context) { outputCloud(context, [&] { return fuseFrames(context); }); }};
}

Stage recordingMeshStage() {
    Stage stage =
        surfaceStage([](StageContext& context) { outputMesh(context, [&] { return meshFrames(context); }); });
    stage.effort = 1;
    return stage;
}

}  // namespace maquette
