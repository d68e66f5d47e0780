#include "core/pipeline/dataset_frame.h"

#include "core/io/image_file.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/undistort.h"

namespace maquette {

SplatCamera datasetCameraOf(const PosedPhotos& posed, int view) {
    const auto& cut = posed.photos[view].cut;
    return {cut ? cut->camera : centredPinhole(posed.model.lensOf(view)),
            posed.model.photos[view].cameraFromWorld.as<float>()};
}

Image<Rgba8> datasetImageOf(Backend& cpu, const PosedPhotos& posed, int view) {
    const Photo& photo = posed.photos[view];
    const Lensd& lens = posed.model.lensOf(view);
    const DeviceImage<Rgba8> whole(cpu, loadPhoto(photo));
    return (photo.cut ? cutOut(whole, *photo.cut) : undistort(cpu, whole, lens, centredPinhole(lens)))
        .download();
}

std::string datasetJpegOf(const Image<Rgba8>& image) {
    return encodeJpeg(image.view(), {.quality = 95});
}

}  // namespace maquette
