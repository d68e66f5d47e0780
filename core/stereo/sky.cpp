#include "core/stereo/sky.h"

#include "core/base/launch.h"
#include "core/stereo/sky_kernels.h"

namespace maquette {

void markSky(Backend& backend, const StereoPhoto& photo, ImageView<float> depth) {
    constexpr int kLongestSide = 560;
    const int level = photo.levelWithin(kLongestSide);
    const Pinhole& camera = photo.levels[level].camera;
    const ImageView<const stereo::Texel> texels = photo.levels[level].texels.view();
    const int shrink = 1 << level, count = camera.width * camera.height;

    DeviceImage<int> parents(backend, camera.width, camera.height);
    DeviceImage<std::uint8_t> isSky(backend, camera.width, camera.height);
    Buffer<stereo::SkyPatch> patches(backend, count);
    patches.fillBytes(0);
    const DisjointSets forest{parents.pixels};
    const stereo::SkyLook look{camera, photo.cameraFromWorld.rotation.column(2), texels};
    forEachPixel(backend, camera.width, camera.height, stereo::StartSky{texels, parents.view()});
    forEachPixel(backend, camera.width, camera.height, stereo::JoinSky{camera.width, forest});
    forEachPixel(backend, camera.width, camera.height,
                 stereo::MeasureSky{look, depth, shrink, forest, patches});
    forEachPixel(backend, camera.width, camera.height, stereo::JudgeSky{look, forest, patches, isSky.view()});
    forEachPixel(backend, depth.width, depth.height,
                 stereo::MarkSky{photo.levels[0].texels.view(), texels, isSky.view(), shrink, depth});
}

}  // namespace maquette
