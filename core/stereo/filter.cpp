#include "core/stereo/filter.h"

#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/stereo/filter_kernels.h"
#include "core/stereo/sky.h"

namespace maquette {

DepthFilter::DepthFilter(Backend& backend, const ViewPlan& plan, std::shared_ptr<const StereoMap> map,
                         std::vector<std::shared_ptr<const StereoMap>> overlaps, const DepthOptions& options,
                         std::shared_ptr<const StereoPhoto> photo)
    : backend_(backend),
      plan_(plan),
      map_(std::move(map)),
      overlaps_(std::move(overlaps)),
      photo_(std::move(photo)),
      options_(options),
      result_(backend, map_->camera, map_->cameraFromWorld) {}

StepRecord DepthFilter::step(Watch watch) {
    keepConfirmed();
    if (photo_ && options_.maskSky) markSky(backend_, *photo_, result_.depth.view());
    dropSpeckles();
    finished_ = true;
    StepRecord record{.phase = "filter", .progress = 1};
    if (watch != Watch::None) describe(record, watch);
    return record;
}

void DepthFilter::keepConfirmed() {
    stereo::KeepConfirmed keep{.reference = map_->stereoView(),
                               .overlapCount = int(overlaps_.size()),
                               .confirmations = minOf(options_.minViews - 1, int(overlaps_.size())),
                               .maxSpreadPx = options_.maxSpreadPx,
                               .tolerancePx = options_.weights.tolerancePx,
                               .kept = result_.depth.view()};
    for (std::size_t i = 0; i < overlaps_.size(); ++i) keep.overlaps[i] = {*map_, *overlaps_[i]};
    forEachPixel(backend_, result_.camera.width, result_.camera.height, keep);
}

void DepthFilter::dropSpeckles() {
    const Pinhole& camera = result_.camera;
    DeviceImage<float>& depth = result_.depth;
    const int count = depth.pixels.count(), enough = maxOf(12, count / 15'000);
    Buffer<int> parents(backend_, count), sizes(backend_, count);
    const DisjointSets forest{parents};
    forEachPixel(backend_, camera.width, camera.height,
                 stereo::StartPatches{depth.view(), camera.fx, forest, sizes});
    forEachPixel(backend_, camera.width, camera.height, stereo::JoinPatches{depth.view(), camera.fx, forest});
    forEach(backend_, count, stereo::CountPatches{depth.pixels, forest, enough, sizes});
    forEach(backend_, count,
            stereo::DropSmallPatches{forest, sizes, enough, map_->details.pixels, depth.pixels,
                                     result_.details.pixels});
}

void DepthFilter::describe(StepRecord& record, Watch watch) const {
    record.values = {{"coverage", double(countDepths(backend_, result_)) / result_.depth.pixels.count()}};
    if (watch != Watch::Snapshots) return;
    record.values.insert(record.values.end(), {{"near", plan_.nearDepth}, {"far", plan_.farDepth}});
    record.snapshot = snapshotOf(backend_, result_);
}

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const StereoMap& map) {
    const int count = map.depth.pixels.count(), height = map.camera.height;
    auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "depth"});
    snapshot->add(backend, "depth", map.depth.pixels.span(), height);
    forEach(backend, count,
            stereo::ShowDetails{map.details.pixels, snapshot->reserve<float>(backend, "cost", count, height),
                                snapshot->reserve<Vec3f>(backend, "normals", count, height)});
    return snapshot;
}

int countDepths(Backend& backend, const DepthMap& map) {
    Buffer<stereo::CountDepths::Sum> total(backend, 1);
    sumOver(backend, map.depth.pixels.count(), stereo::CountDepths{map.depth.pixels}, total.span());
    return total.downloadOne(0)[0];
}

}  // namespace maquette
