#include "core/pipeline/stages/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/io/trajectory.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/parts.h"
#include "core/project/transfers.h"
#include "core/tracking/places.h"

namespace maquette {
namespace {

void applyMask(Image<std::uint16_t>& depth, const Image<Rgba8>& mask) {
    for (int y = 0; y < depth.height; ++y)
        for (int x = 0; x < depth.width; ++x)
            if (mask(x * mask.width / depth.width, y * mask.height / depth.height).g < 128) depth(x, y) = 0;
}

}  // namespace

Lensd lensOf(const Pinhole& camera) {
    return {.fx = camera.fx,
            .fy = camera.fy,
            .cx = camera.cx,
            .cy = camera.cy,
            .width = camera.width,
            .height = camera.height};
}

void transfer(Archive& archive, Recording& recording) {
    archive(recording.sensor, recording.voxelSizeM, recording.contents);
}

Recording recordingOf(const Workspace& workspace) {
    return *workspace.result<Recording>("track", kRecordingPart);
}

std::vector<int> keyFrames(const Workspace& workspace) {
    const auto model = solvedPoses(workspace);
    const double depthM = recordingOf(workspace).sensor.typicalDepthM;
    std::vector<int> keys;
    for (int frame = 0; frame < int(model->photos.size()); ++frame) {
        const auto isAlike = [&](int key) {
            return tracking::viewChange(inverse(model->photos[key].cameraFromWorld),
                                        inverse(model->photos[frame].cameraFromWorld),
                                        depthM) < tracking::kPlaceSpacing * 2 / 3;
        };
        if (model->photos[frame].placed && std::none_of(keys.rbegin(), keys.rend(), isAlike))
            keys.push_back(frame);
    }
    return keys;
}

SparseModel colorCameras(const Workspace& workspace) {
    const tracking::Sensor sensor = recordingOf(workspace).sensor;
    const auto depthCameras = solvedPoses(workspace);
    const std::vector<Photo> photos = colorPhotos(workspace);
    SparseModel model{.lenses = {lensOf(sensor.colorCamera)},
                      .photos = std::vector<PhotoPose>(photos.size())};
    for (const int frame : keyFrames(workspace)) {
        const Rigid3d colorFromDepth{.translation = sensor.colorFromDepth.as<double>()};
        std::error_code ignored;
        model.photos[frame] = {
            .placed = std::filesystem::is_regular_file(photos[frame].path, ignored),
            .cameraFromWorld = colorFromDepth * depthCameras->photos[frame].cameraFromWorld};
    }
    return model;
}

void exportTrajectory(const Workspace& workspace, const std::filesystem::path& path,
                      const Similarity& exportFromWorld) {
    const auto model = solvedPoses(workspace);
    const std::vector<const Input*> inputs = frameInputs(workspace);
    std::vector<StampedPose> poses;
    for (std::size_t frame = 0; frame < inputs.size(); ++frame) {
        if (!model->photos[frame].placed) continue;
        const auto time = inputs[frame]->facts.find("time");
        poses.push_back({time == inputs[frame]->facts.end() ? std::to_string(frame) : time->second,
                         inverse(movedCamera(model->photos[frame].cameraFromWorld, exportFromWorld))});
    }
    writeTrajectory(path, poses);
}

std::vector<const Input*> frameInputs(const Workspace& workspace) {
    std::map<std::string_view, const Input*> byName;
    for (const Input& input : workspace.project().inputs) byName[input.name] = &input;
    std::vector<const Input*> inputs;
    for (const Photo& photo : workspace.photos()) inputs.push_back(byName.at(photo.name));
    return inputs;
}

std::vector<Photo> colorPhotos(const Workspace& workspace) {
    std::vector<Photo> photos = workspace.photos();
    const std::vector<const Input*> inputs = frameInputs(workspace);
    for (std::size_t frame = 0; frame < photos.size(); ++frame) {
        const auto color = inputs[frame]->companions.find("color");
        photos[frame].path =
            color == inputs[frame]->companions.end() ? std::filesystem::path() : color->second;
    }
    return photos;
}

FrameReader::FrameReader(const Workspace& workspace)
    : depths_(workspace.photos()), colors_(colorPhotos(workspace)), colorProblems_(depths_.size()) {}

tracking::FrameImages FrameReader::decode(int frame) {
    tracking::FrameImages images;
    const Photo& photo = depths_[frame];
    if (std::error_code ignored; !std::filesystem::exists(photo.path, ignored))
        return {.problem = "Its depth image is missing. Restore " + photo.path.string() + " to use it."};
    try {
        images.depth = readDepthImage(photo.path);
        if (!photo.maskPath.empty()) applyMask(images.depth, readPhoto(photo.maskPath));
    } catch (const Error& error) {
        return {.problem =
                    "Its depth image cannot be read: " + error.info().cause + ". " + error.info().remedy};
    }
    const int width = images.depth.width, height = images.depth.height;
    if (size_.x > 0 && !(size_ == Vec2i{width, height}))
        return {.problem =
                    fmt::format("It has {}×{} pixels and the other frames have {}×{}. Make a project for "
                                "each camera.",
                                width, height, size_.x, size_.y)};
    try {
        if (!colors_[frame].path.empty()) images.color = readPhoto(colors_[frame].path, maxOf(width, height));
    } catch (const Error& error) {
        colorProblems_[frame] = error.what();
    }
    return images;
}

std::vector<std::shared_ptr<const tracking::FrameImages>> FrameReader::read(const std::vector<int>& frames) {
    std::vector<std::shared_ptr<const tracking::FrameImages>> images(frames.size());
    parallelFor(frames.size(), [&](std::size_t i) {
        images[i] = std::make_shared<tracking::FrameImages>(decode(frames[i]));
    });
    return images;
}

std::shared_ptr<const tracking::FrameImages> FrameReader::read(int frame) {
    if (frame < batchStart_) return read(std::vector{frame}).front();
    if (frame >= batchStart_ + int(batch_.size())) {
        std::vector<int> frames(minOf(minOf(4 * threadCount(), 32), int(depths_.size()) - frame));
        std::iota(frames.begin(), frames.end(), frame);
        batch_.clear();
        batch_ = read(frames);
        batchStart_ = frame;
    }
    return batch_[frame - batchStart_];
}

}  // namespace maquette
