#include "core/pipeline/photos/photo.h"

#include "core/io/image_file.h"
#include "core/project/input_contents.h"

namespace maquette {

Photo colorOf(Photo frame) {
    frame.role = "color";
    const auto color = frame.input->companions.find(frame.role);
    frame.path = color == frame.input->companions.end() ? std::filesystem::path() : color->second;
    return frame;
}

Image<Rgba8> loadPhoto(const Photo& photo, int minLongSide) {
    Image<Rgba8> image = readPhoto(photo.path, minLongSide);
    applyMask(photo, image);
    return image;
}

Image<Rgba8> readMask(const Photo& photo) try {
    return readPhoto(photo.maskPath);
} catch (const Error& error) {
    throw Error({.code = "missing_input",
                 .subject = photo.maskPath.string(),
                 .cause = "the mask of " + photo.name + " cannot be read: " + error.info().cause,
                 .remedy = "Restore the file, or mask the photo again."});
}

void applyMask(const Photo& photo, Image<Rgba8>& image) {
    applyMask(photo, image, [](Rgba8& pixel) { pixel.a = 0; });
}

bool isInReach(const Photo& photo) try {
    if (!photo.maskPath.empty()) static_cast<void>(readMask(photo));
    return isInReach(*photo.input);
} catch (const Error&) {
    return false;
}

}  // namespace maquette
