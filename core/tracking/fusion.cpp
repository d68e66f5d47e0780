#include "core/tracking/fusion.h"

#include "core/base/error.h"
#include "core/base/snapshot.h"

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
    if (watch == Watch::Snapshots) {
        const DeviceCloud preview = volume_.cloud(1, kSnapshotPoints);
        const auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "cloud"});
        snapshot->add(backend_, "positions", preview.positions.span());
        snapshot->add(backend_, "normals", preview.normals.span());
        snapshot->add(backend_, "colors", preview.colors.span());
        record.snapshot = snapshot;
    }
    return record;
}

DeviceCloud FrameFusion::cloud() {
    return volume_.cloud(clampTo(1 + int(frames_.size()) / 20, 1, 3));
}

}  // namespace maquette::tracking
