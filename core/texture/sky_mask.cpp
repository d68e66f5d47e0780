#include "core/texture/sky_mask.h"

#include "core/base/launch.h"

namespace maquette {

void maskSky(Backend& backend, const DepthView& depth, const Lensd& lens, DeviceImage<Rgba8>& photo) {
    constexpr float kReachInDepthPixels = 1.5f;
    const Lensf fitted = lens.resized(photo.width, photo.height).as<float>();
    forEachPixel(
        backend, depth.depth.width, depth.depth.height,
        texture::MaskSky{depth, fitted, kReachInDepthPixels * fitted.fx / depth.camera.fx, photo.view()});
}

}  // namespace maquette
