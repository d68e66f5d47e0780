#include "core/stereo/filter.h"

#include "core/base/launch.h"
#include "core/stereo/filter_kernels.h"

namespace maquette {
namespace {

void dropSpeckles(Backend& backend, const DeviceImage<PixelDetail>& details, StereoMap& map) {
    const Pinhole& camera = map.camera;
    const int count = map.depth.pixels.count(), enough = maxOf(12, count / 15'000);
    Buffer<int> parents(backend, count), sizes(backend, count);
    const stereo::PatchForest forest{parents};
    forEachPixel(backend, camera.width, camera.height,
                 stereo::StartPatches{map.depth.view(), camera.fx, forest, sizes});
    forEachPixel(backend, camera.width, camera.height,
                 stereo::JoinPatches{map.depth.view(), camera.fx, forest});
    forEach(backend, count, stereo::CountPatches{map.depth.pixels, forest, enough, sizes});
    forEach(backend, count,
            stereo::DropSmallPatches{forest, sizes, enough, details.pixels, map.depth.pixels,
                                     map.details.pixels});
}

}  // namespace

StereoMap filterDepth(Backend& backend, const StereoMap& map,
                      const std::vector<std::shared_ptr<const StereoMap>>& overlaps,
                      const DepthOptions& options) {
    StereoMap result(backend, map.camera, map.cameraFromWorld);
    stereo::KeepConfirmed keep{.reference = map.stereoView(),
                               .overlapCount = int(overlaps.size()),
                               .confirmations = minOf(options.minViews - 1, int(overlaps.size())),
                               .maxSpreadPx = options.maxSpreadPx,
                               .tolerancePx = options.weights.tolerancePx,
                               .kept = result.depth.view()};
    for (std::size_t i = 0; i < overlaps.size(); ++i) keep.overlaps[i] = {map, *overlaps[i]};
    forEachPixel(backend, map.camera.width, map.camera.height, keep);
    dropSpeckles(backend, map.details, result);
    return result;
}

}  // namespace maquette
