#include "core/tracking/fusion.h"

#include "core/base/cloud_snapshot.h"
#include "core/base/error.h"

namespace maquette::tracking {
namespace {

constexpr int kSnapshotPoints = 150'000;

}  // namespace

FrameFusion::FrameFusion(Backend& backend, const Sensor& sensor, float voxelSizeM,
                         std::vector<PosedFrame> frames, FrameSource source)
    : backend_(backend),
      sensor_(sensor),
      frames_(std::move(frames)),
      source_(std::move(source)),
      volume_(backend, sensor.depthCamera, voxelSizeM) {}

StepRecord FrameFusion::step(Watch watch) {
    require(!finished(), "a finished solver is not stepped");
    const auto [frame, worldFromCamera] = frames_[fused_++];
    const std::shared_ptr<const FrameImages> images = source_(frame);
    if (!images->problem.empty())
        throw Error({.code = "unreadable",
                     .subject = "The recording",
                     .cause = "a frame that was tracked can no longer be read",
                     .remedy = images->problem});
    volume_.fuse(uploadFrame(backend_, sensor_, *images), worldFromCamera);
    StepRecord record{.phase = "fuse",
                      .progress = float(fused_) / float(frames_.size()),
                      .photo = frame,
                      .values = {{"voxels", double(volume_.blockCount()) * kBlockVoxels}}};
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(backend_, volume_.cloud(1, kSnapshotPoints));
    return record;
}

DeviceCloud FrameFusion::cloud() {
    constexpr int kFramesPerSighting = 20, kMostSightings = 3;
    return volume_.cloud(minOf(1 + int(frames_.size()) / kFramesPerSighting, kMostSightings));
}

}  // namespace maquette::tracking
