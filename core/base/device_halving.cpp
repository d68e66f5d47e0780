#include "core/base/device_halving.h"

#include "core/base/launch.h"

namespace maquette {

DeviceImage<Rgba8> halved(const DeviceImage<Rgba8>& image) {
    Backend& backend = *image.pixels.backend();
    DeviceImage<Rgba8> half(backend, image.width / 2, image.height / 2);
    forEachPixel(backend, half.width, half.height, HalvePixels{image.view(), half.view()});
    return half;
}

}  // namespace maquette
