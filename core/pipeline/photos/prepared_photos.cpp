#include "core/pipeline/photos/prepared_photos.h"

#include "core/base/device_halving.h"
#include "core/base/halving.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

/// Of the whole photo, from which a view may be cut.
int leastSideOf(const PhotoFit& fit, int photo) {
    const auto& cut = fit.photos[photo].cut;
    const auto longSide = [](const auto& frame) { return double(maxOf(frame.width, frame.height)); };
    return int(fit.minLongSide(photo) / (cut ? longSide(cut->camera) / longSide(cut->lens) : 1));
}

}  // namespace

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
          const Photo& file = fit_.photos[photo];
          // A card halves a photo at no cost, but a mask must be laid over the final pixels.
          const int side = leastSideOf(fit_, photo);
          const bool halvesLater = backend_.kind() == BackendKind::Cuda && side > 0 && !file.isMasked();
          return service.send(backend_, file,
                              halvesLater ? maxOf(side, PhotoService::kLeastDecodedSide) : side);
      }) {}

DeviceImage<Rgba8> FittedPhotos::take(int photo, const std::function<bool(int)>& isWanted) {
    DeviceImage<Rgba8> image = decoded_.take(photo, isWanted).take(backend_);
    while (halvingsWithin({image.width, image.height}, leastSideOf(fit_, photo)) > 0) image = halved(image);
    if (const auto& cut = fit_.photos[photo].cut) image = cutOut(image, *cut);
    return fit_.fit(photo, std::move(image));
}

}  // namespace maquette
