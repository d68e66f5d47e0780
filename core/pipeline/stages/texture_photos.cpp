#include "core/pipeline/stages/texture_photos.h"

#include "core/base/parallel.h"
#include "core/base/resample.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/stereo/undistort.h"
#include "core/texture/sky_mask.h"

namespace maquette {

TexturePhotos::TexturePhotos(const StageContext& context, const PosedPhotos& posed, int longestSide)
    : context_(context),
      posed_(posed),
      placed_(posed.placed()),
      longestSide_(longestSide),
      loaded_(placed_.size()) {
    std::size_t photoBytes = 1;
    for (const int photo : placed_) {
        const Pinhole size = undistortedCamera(posed.model.lensOf(photo), longestSide);
        photoBytes = maxOf(photoBytes, sizeof(Rgba8) * size.width * size.height);
    }
    room_ = context.backend().bytesFree() / 4 / photoBytes;
}

std::shared_ptr<const DeviceImage<Rgba8>> TexturePhotos::get(int index) {
    if (!loaded_[index]) readFrom(index);
    return loaded_[index];
}

void TexturePhotos::readFrom(std::size_t first) {
    const std::size_t batch = clampTo<std::size_t>(room_ / 2, 1, threadCount());
    for (std::size_t i = room_ - minOf(room_, batch); i < loaded_.size(); ++i) loaded_[i].reset();
    std::vector<Image<Rgba8>> decoded(minOf(batch, placed_.size() - first));
    // A size a little short is worth the much faster decoding.
    parallelFor(decoded.size(), [&](std::size_t i) {
        decoded[i] = loadPhoto(posed_.photos[placed_[first + i]], longestSide_ * 7 / 8);
    });
    for (std::size_t i = 0; i < decoded.size(); ++i)
        loaded_[first + i] =
            std::make_shared<DeviceImage<Rgba8>>(prepared(placed_[first + i], std::exchange(decoded[i], {})));
}

DeviceImage<Rgba8> TexturePhotos::prepared(int photo, const Image<Rgba8>& decoded) const {
    Backend& backend = context_.backend();
    DeviceImage<Rgba8> image(backend, decoded);
    if (const double scale = double(longestSide_) / maxOf(image.width, image.height); scale < 1) {
        const auto side = [&](int length) { return maxOf(1, int(std::lround(length * scale))); };
        DeviceImage<Rgba8> small(backend, side(image.width), side(image.height));
        resizeByArea(backend, std::as_const(image).view(), small.view());
        image = std::move(small);
    }
    if (context_.workspace().project().kind != "photos") return image;
    if (const auto map = context_.input<StereoMap>("depth", photo))
        maskSky(backend, map->view(), posed_.model.lensOf(photo), image);
    return image;
}

}  // namespace maquette
