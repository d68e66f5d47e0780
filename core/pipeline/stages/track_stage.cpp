#include "core/pipeline/stages/track_stage.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/pipeline/photos/frame_reader.h"
#include "core/pipeline/stages/poses.h"
#include "core/pipeline/stages/recording_setup.h"
#include "core/project/phones.h"
#include "core/sfm/upright.h"
#include "core/tracking/floor.h"
#include "core/tracking/tracker.h"

namespace maquette {
namespace {

using tracking::FrameFate;

/// "a, b to e, and 12 more", for frames in rising order.
std::string namesOf(const std::vector<int>& frames, const std::vector<std::string>& names) {
    constexpr std::size_t kMostRuns = 8;
    std::vector<std::string> runs;
    std::size_t end = 0;
    while (end < frames.size() && runs.size() < kMostRuns) {
        const int first = frames[end++];
        while (end < frames.size() && frames[end] == frames[end - 1] + 1) ++end;
        runs.push_back(names[first] + (frames[end - 1] > first ? " to " + names[frames[end - 1]] : ""));
    }
    if (end < frames.size()) runs.push_back(fmt::format("and {} more", frames.size() - end));
    return joined(runs, ", ");
}

void reportFrames(StageContext& context, const tracking::TrackResult& result, const FrameReader& reader) {
    std::vector<int> leftOut, ambiguous, colorless;
    int recovered = 0;
    std::vector<int> guided;
    for (int index = 0; index < int(result.frames.size()); ++index) {
        const tracking::TrackedFrame& frame = result.frames[index];
        if (reader.colorProblems().contains(index)) colorless.push_back(index);
        recovered += frame.fate == FrameFate::Recovered ? 1 : 0;
        if (frame.fate == FrameFate::Guided) guided.push_back(index);
        if (frame.hasPose()) continue;
        (frame.fate == FrameFate::IllConditioned ? ambiguous : leftOut).push_back(index);
        context.leaveOut(index, frame.reason);
    }
    const auto warn = [&](const char* code, const std::vector<int>& frames, const std::string& what) {
        if (!frames.empty())
            context.warn(
                {code, fmt::format("{} of {}: {}. {}", frames.size(), counted(result.frames.size(), "frame"),
                                   namesOf(frames, context.namesOf(context.rosterOf(kInputs))), what)});
    };
    warn("lost_frames", leftOut, "These could not be tracked and are not in the model; each has its reason.");
    warn("ill_conditioned", ambiguous,
         "These show too little to fix their poses and are not in the model. Keep corners or patterns in "
         "view.");
    warn("phone_poses_only", guided,
         "Their depths fit no earlier frame, so they are placed as the phone says.");
    if (!colorless.empty())
        warn("missing_color", colorless,
             "These are used without colour. " + reader.colorProblems().at(colorless.front()));
    for (const int frame : reader.unreached()) context.goOnWithout(frame);
    context.note("frames_tracked", double(result.frames.size() - leftOut.size() - ambiguous.size()));
    context.note("frames_recovered", recovered);
    context.note("loops", result.loopsClosed);
}

/// A phone's frames may lack a pose, and its photos a depth image.
tracking::GivenPoses givenPosesOf(StageContext& context, const std::vector<Photo>& frames) {
    tracking::GivenPoses poses;
    int unused = 0;
    for (const Photo& frame : frames) {
        poses.push_back(phonePoseOf(*frame.input));
        unused += photosPassedOverAfter(*frame.input);
    }
    if (const std::size_t lacking = std::ranges::count(poses, false, &std::optional<Rigid3d>::has_value);
        lacking > 0 && lacking < poses.size())
        context.warn({"missing_poses", fmt::format("The export has no readable pose for {} of {}, so only "
                                                   "their depths and colours place those.",
                                                   lacking, counted(poses.size(), "frame"))});
    if (unused > 0)
        context.warn(
            {"unused_photos", fmt::format("The export has {} without a depth image, which a recording cannot "
                                          "use. To use all its photos, move its depth images away.",
                                          counted(unused, "photo"))});
    return poses;
}

/// Moves the model into the phone's world and gives it that scale, unless the two paths are too unlike.
bool adoptGivenWorld(StageContext& context, const tracking::GivenPoses& given, SparseModel& model,
                     Recording& recording) {
    constexpr double kMostTurnGap = radians(15.0);  // Far beyond the drift of either.
    constexpr double kUsualScaleError = 0.05;
    tracking::Sensor& sensor = recording.sensor;
    tracking::GivenPoses tracked;
    for (const PhotoPose& pose : model.photos)
        tracked.push_back(pose.placed ? std::optional(inverse(pose.cameraFromWorld)) : std::nullopt);
    std::optional<tracking::PathFit> fit = tracking::fitPath(given, tracked, sensor.typicalDepthM);
    if (!fit) return false;
    context.note("phone_gap_m", fit->gapM);
    if (fit->gapRadians > kMostTurnGap) {
        context.warn(
            {"poses_contradicted",
             fmt::format(
                 "The phone's poses are typically {:.0f} degrees off those that the depths and colours give, "
                 "so neither its scale nor its up is used. Check that they belong to these images.",
                 degrees(fit->gapRadians))});
        return false;
    }
    // A scale that the user has given stands.
    if (context.options<RecordingOptions>().unitsPerMetre > 0) fit->givenFromTracked.scale = 1;
    const auto scale = float(fit->givenFromTracked.scale);
    transform(model, fit->givenFromTracked);
    sensor.unitsPerMetre /= scale;
    sensor.typicalDepthM *= scale;
    context.note("depth_factor", scale);
    if (std::abs(scale - 1) > kUsualScaleError)
        context.warn(
            {"rescaled_depths", fmt::format("The depths were multiplied by {:.3g} to agree with the phone's "
                                            "path. Set rgbd.depth_scale to keep their own scale.",
                                            scale)});
    return true;
}

void runTrack(StageContext& context) {
    const std::vector<Photo> frames = context.filesOf(kInputs);
    context.workOn(context.rosterOf(kInputs));
    std::vector<Warning> warnings;
    Recording recording = setUpRecording(frames, context.options<RecordingOptions>(), warnings);
    for (Warning& warning : warnings) context.warn(std::move(warning));
    const Pinhole& camera = recording.sensor.depthCamera;
    FrameReader reader(frames, camera, FrameReader::Unreached::IsProblem, firstNumbers(frames.size()),
                       recording.floatScale);
    const tracking::GivenPoses given = givenPosesOf(context, frames);
    tracking::Tracker tracker(context.backend(), recording.sensor, recording.voxelSizeM, int(frames.size()),
                              reader.source(), context.options<tracking::TrackOptions>(), given);
    context.drive(tracker);
    const tracking::TrackResult result = tracker.result();

    SparseModel model{.lenses = {lensOf(camera)}};
    for (const tracking::TrackedFrame& frame : result.frames)
        model.photos.push_back(
            {.placed = frame.hasPose(), .cameraFromWorld = inverse(frame.worldFromCamera)});
    if (model.placedCount() == 0)
        throw Error({.code = "no_depth",
                     .subject = "The recording",
                     .cause = "no frame has enough depths within range",
                     .remedy = "Check rgbd.depth_scale and rgbd.max_depth."});
    reportFrames(context, result, reader);
    if (!adoptGivenWorld(context, given, model, recording)) {
        standUpright(model, std::vector<int>(model.photos.size(), 1));
        transform(model, {.rotation = tracking::levelledFromWorld(context.backend(), recording.sensor,
                                                                  posedFrames(model), reader.source())});
    }
    writePoses(context, std::move(model), context.rosterOf(kInputs));
    context.write(kRecording, recording);
}

}  // namespace

std::vector<tracking::PosedFrame> posedFrames(const SparseModel& poses) {
    std::vector<tracking::PosedFrame> frames;
    for (int frame = 0; frame < int(poses.photos.size()); ++frame)
        if (poses.photos[frame].placed)
            frames.push_back({frame, inverse(poses.photos[frame].cameraFromWorld).as<float>()});
    return frames;
}

Stage trackStage(const Plan&) {
    return {.name = "track",
            .version = 2,
            .scope = Scope::Capture,
            .reads = {.filesOf = {kInputs}},
            .settings = {settingsOf<RecordingOptions>, settingsOf<tracking::TrackOptions>},
            .writes = {kPoses, kRecording},
            .goesOnWithoutFiles = true,
            .effort = 6,
            .run = runTrack};
}

}  // namespace maquette
