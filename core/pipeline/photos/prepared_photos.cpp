#include "core/pipeline/photos/prepared_photos.h"

#include "core/stereo/cut_views.h"
#include "core/stereo/undistort.h"

namespace maquette {

PhotoFit undistorting(const PosedPhotos& posed, const std::function<Pinhole(int)>& cameraOf) {
    return {
        .photos = posed.photos,
        .size =
            [cameraOf](int photo) {
                return Vec2i{cameraOf(photo).width, cameraOf(photo).height};
            },
        // Decoding at little more than the final size would blur twice.
        .minLongSide =
            [cameraOf](int photo) { return maxOf(cameraOf(photo).width, cameraOf(photo).height) * 3 / 2; },
        .fit =
            [&posed, cameraOf](int photo, const DeviceImage<Rgba8>& decoded) {
                return undistort(*decoded.pixels.backend(), decoded, posed.model.lensOf(photo),
                                 cameraOf(photo));
            }};
}

FittedPhotos::FittedPhotos(Backend& backend, PhotoService& service, PhotoFit fit, std::vector<int> order)
    : fit_(std::move(fit)), decoded_(std::move(order), [this, &backend, &service](int photo) {
          const Photo& file = fit_.photos[photo];
          const auto longSide = [](const auto& frame) { return double(maxOf(frame.width, frame.height)); };
          const double share = file.cut ? longSide(file.cut->camera) / longSide(file.cut->lens) : 1;
          return SentPixels(backend, service.load(file, int(fit_.minLongSide(photo) / share)).pixels);
      }) {}

DeviceImage<Rgba8> FittedPhotos::take(int photo, const std::function<bool(int)>& isWanted) {
    DeviceImage<Rgba8> image = decoded_.take(photo, isWanted).take();
    if (const auto& cut = fit_.photos[photo].cut) image = cutOut(image, *cut);
    return fit_.fit(photo, std::move(image));
}

}  // namespace maquette
