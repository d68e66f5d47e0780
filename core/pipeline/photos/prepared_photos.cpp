#include "core/pipeline/photos/prepared_photos.h"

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
    : backend_(backend), fit_(std::move(fit)), decoded_(std::move(order), [this, &service](int photo) {
          return service.load(fit_.photos[photo], fit_.minLongSide(photo));
      }) {}

DeviceImage<Rgba8> FittedPhotos::take(int photo, const std::function<bool(int)>& isWanted) {
    return fit_.fit(photo, {backend_, *decoded_.take(photo, isWanted).pixels});
}

}  // namespace maquette
