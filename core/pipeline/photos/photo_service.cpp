#include "core/pipeline/photos/photo_service.h"

#include "core/io/image_file.h"
#include "core/project/input_contents.h"

namespace maquette {

DecodedPhoto PhotoService::load(const Photo& photo, int minLongSide) {
    const std::string bytes = std::move(readInput(*photo.input)[photo.role]), name = photo.path.string();
    Image<Rgba8> image = decodePhoto(bytes, name, minLongSide);
    applyMask(photo, image);
    return {parsePhotoInfo(bytes, name), std::make_shared<const Image<Rgba8>>(std::move(image))};
}

}  // namespace maquette
