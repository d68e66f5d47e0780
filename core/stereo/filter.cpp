#include "core/stereo/filter.h"

#include "core/base/snapshot.h"
#include "core/base/wide_memory.h"
#include "core/stereo/filter_kernels.h"
#include "core/stereo/guess.h"
#include "core/stereo/sky.h"

namespace maquette {

FilterInput filterInputOf(int photo, const ViewPlan& plan, const MatchedMapsOf& matched) {
    const auto mapsOf = [&](int pass, bool isRough) {
        const auto mapOf = [&](int index) {
            const auto maps = matched(index, pass);
            const bool hasRough = isRough && maps->rough.depth.width > 0;
            return std::shared_ptr<const StereoMap>(maps, hasRough ? &maps->rough : maps.get());
        };
        OverlappingMaps maps{mapOf(photo)};
        for (const int other : plan.overlaps) maps.others.push_back(mapOf(other));
        return maps;
    };
    FilterInput input{mapsOf(kMatchingPasses - 1, false), {mapsOf(0, false)}};
    if (matched(photo, 0)->rough.depth.width > 0) input.coarse.push_back(mapsOf(0, true));
    return input;
}

DepthFilter::DepthFilter(Backend& backend, const ViewPlan& plan, OverlappingMaps maps,
                         const DepthOptions& options, std::shared_ptr<const StereoPhoto> photo,
                         std::vector<OverlappingMaps> coarse)
    : backend_(backend),
      plan_(plan),
      maps_(std::move(maps)),
      coarse_(std::move(coarse)),
      photo_(std::move(photo)),
      options_(options) {}

StepRecord DepthFilter::step(Watch watch) {
    // Wrong matches agree with their neighbours only in small patches, which grow with the map.
    constexpr int kSmallestPatch = 12, kPixelsPerSpeckle = 15'000;
    result_ = confirmed(maps_, {options_.weights.tolerancePx});
    dropSpeckles(result_, maxOf(kSmallestPatch, result_.depth.pixels.count() / kPixelsPerSpeckle));
    // Each builds on the last: a soft door frame anchors its wall, and a wall with guesses is no sky.
    for (const OverlappingMaps& coarse : coarse_) addRough(coarse);
    if (photo_) guessPlanes(backend_, *photo_, result_);
    if (photo_ && options_.maskSky) markSky(backend_, *photo_, result_.depth.view());
    forEach(backend_, result_.depth.pixels.count(),
            stereo::RoundDepths{result_.depth.pixels, result_.camera.fx});
    finished_ = true;
    StepRecord record{.phase = "filter", .progress = 1};
    if (watch != Watch::None) describe(record, watch);
    return record;
}

StereoMap DepthFilter::confirmed(const OverlappingMaps& maps, const stereo::Tolerance& tolerance) const {
    StereoMap kept(backend_, maps.own->camera, maps.own->cameraFromWorld);
    const int others = int(maps.others.size());
    const bool isFine = maps.own == maps_.own;
    stereo::KeepConfirmed keep{
        .reference = maps.own->stereoView(),
        .overlapCount = others,
        .confirmations = minOf(options_.minViews - 1, others),
        .maxSpreadPx = isFine ? options_.maxSpreadPx : stereo::AddRough::kWidestSpreadPx,
        .tolerance = tolerance,
        .isFine = isFine,
        .kept = kept.depth.view(),
        .keptDetails = kept.details.view()};
    for (int i = 0; i < others; ++i) keep.overlaps[i] = {*maps.own, *maps.others[i]};
    forEachPixelWide(backend_, kept.camera.width, kept.camera.height, keep);
    return kept;
}

void DepthFilter::addRough(const OverlappingMaps& coarse) {
    // Foliage agrees only to about a hundredth of the photo's width, and its normals not at all. Between
    // photos that are close together that would pass any depth, hence the share.
    constexpr float kParallaxOfWidth = 0.006f, kMostShare = 0.025f;
    constexpr float kMostParallaxPx = 1;  // More lets in wrong depths, which then outvote the right ones.
    constexpr int kSmallestPatch = 4;
    const int width = coarse.own->camera.width, height = coarse.own->camera.height;
    StereoMap rough = confirmed(
        coarse, {.parallaxPx = minOf(kParallaxOfWidth * float(maxOf(width, height)), kMostParallaxPx),
                 .leastCosine = 0,
                 .mostShare = kMostShare});
    dropSpeckles(rough, kSmallestPatch);
    const int level = photo_->levelWithin(maxOf(width, height)), shrink = 1 << level;
    DeviceImage<std::uint8_t> counts(backend_, width, height);
    forEachPixel(backend_, width, height,
                 stereo::CountFineDepths{result_.depth.view(), shrink, counts.view()});
    forEachPixel(
        backend_, width, height,
        stereo::KeepRough{photo_->levels[level].texels.view(), counts.view(), shrink, rough.depth.view()});
    forEachPixel(backend_, result_.camera.width, result_.camera.height,
                 stereo::AddRough{rough.stereoView(), photo_->levels[0].texels.view(), shrink,
                                  result_.depth.view(), result_.details.view()});
}

void DepthFilter::dropSpeckles(StereoMap& map, int enough) const {
    const Pinhole& camera = map.camera;
    DeviceImage<float>& depth = map.depth;
    const int count = depth.pixels.count();
    Buffer<int> parents(backend_, count), sizes(backend_, count);
    const DisjointSets forest{parents};
    forEachPixel(backend_, camera.width, camera.height,
                 stereo::StartPatches{depth.view(), camera.fx, forest, sizes});
    forEachPixel(backend_, camera.width, camera.height, stereo::JoinPatches{depth.view(), camera.fx, forest});
    forEach(backend_, count, stereo::CountPatches{depth.pixels, forest, enough, sizes});
    forEach(backend_, count,
            stereo::DropSmallPatches{forest, sizes, enough, depth.pixels, map.details.pixels});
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
