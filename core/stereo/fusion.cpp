#include "core/stereo/fusion.h"

#include "core/base/joined_clouds.h"
#include "core/base/snapshot.h"
#include "core/base/wide_memory.h"
#include "core/stereo/fusion_kernels.h"

namespace maquette {
namespace {

/// Small maps cannot spare their outlines, and large ones would drown the cloud in guesses.
int coarseStepOf(const Pinhole& camera) {
    constexpr int kSmallSide = 1000;  // Between those of draft and normal quality.
    return maxOf(camera.width, camera.height) > kSmallSide ? 4 : 2;
}

DeviceCloud emptyCloud(Backend& backend, std::size_t count) {
    return {{backend, count}, {backend, count}, {backend, count},
            {backend, count}, {backend, count}, {backend, count}};
}

}  // namespace

FusionSolver::FusionSolver(Backend& backend, std::vector<ViewPlan> plans,
                           std::function<FusionInput(int)> inputOf)
    : backend_(backend), plans_(std::move(plans)), inputOf_(std::move(inputOf)), photos_(workOrder(plans_)) {}

StepRecord FusionSolver::step(Watch watch) {
    const int photo = photos_[parts_.size()];
    parts_.push_back(fuse(photo));
    pointCount_ += parts_.back().positions.size();
    StepRecord record{.phase = "fuse",
                      .progress = float(parts_.size()) / float(photos_.size()),
                      .photo = photo,
                      .values = {{"points", double(pointCount_)}}};
    if (watch == Watch::Snapshots) {
        auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "cloud"});
        joinArrays(backend_, parts_, &DeviceCloud::positions,
                   snapshot->reserve<Vec3f>(backend_, "positions", pointCount_));
        joinArrays(backend_, parts_, &DeviceCloud::normals,
                   snapshot->reserve<Vec3f>(backend_, "normals", pointCount_));
        joinArrays(backend_, parts_, &DeviceCloud::colors,
                   snapshot->reserve<Rgba8>(backend_, "colors", pointCount_));
        record.snapshot = std::move(snapshot);
    }
    return record;
}

DeviceCloud FusionSolver::fuse(int photo) const {
    const FusionInput own = inputOf_(photo);
    const int pixelCount = own.map->depth.pixels.count();
    Buffer<stereo::FusedPoint> points(backend_, pixelCount);
    Buffer<std::uint32_t> offsets(backend_, pixelCount + 1);
    offsets.fillBytes(0);
    stereo::FusePixels kernel{.reference = own.map->stereoView(),
                              .colors = own.colors->view(),
                              .coarseStep = coarseStepOf(own.map->camera),
                              .points = points,
                              .counts = offsets};
    std::vector<FusionInput> others;
    for (const int other : plans_[photo].overlaps) {
        const FusionInput& input = others.emplace_back(inputOf_(other));
        kernel.overlaps[kernel.overlapCount] = {*own.map, *input.map};
        kernel.overlapColors[kernel.overlapCount++] = input.colors->view().data;
    }
    forEachPixelWide(backend_, own.map->camera.width, own.map->camera.height, kernel);
    backend_.exclusiveScan(offsets);
    DeviceCloud part = emptyCloud(backend_, offsets.downloadOne(pixelCount));
    forEach(backend_, pixelCount,
            stereo::CompactPoints{own.map->camera, points, offsets, part.positions, part.normals, part.colors,
                                  part.footprints, part.weights, part.deviations});
    return part;
}

DeviceCloud FusionSolver::cloud() const {
    return joinedClouds(backend_, parts_);
}

}  // namespace maquette
