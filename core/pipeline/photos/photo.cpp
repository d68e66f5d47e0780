#include "core/pipeline/photos/photo.h"

#include <algorithm>

#include "core/io/mask_file.h"
#include "core/project/capture_levels.h"
#include "core/project/folder_reading.h"
#include "core/project/input_contents.h"

namespace maquette {

Photo colorOf(Photo frame) {
    frame.role = "color";
    const auto color = frame.input->companions.find(frame.role);
    frame.path = color == frame.input->companions.end() ? std::filesystem::path() : color->second;
    return frame;
}

Image<Rgba8> loadPhoto(const Photo& photo, int minLongSide) {
    Image<Rgba8> image = readPhoto(photo.path, minLongSide, photo.input ? levelsOf(*photo.input) : Levels{});
    applyMask(photo, image);
    return image;
}

Image<Rgba8> readMask(const Photo& photo) try {
    if (!photo.input || photo.maskPath != folderMaskOf(*photo.input)) return readPhoto(photo.maskPath);
    const Image<std::uint8_t> grey =
        readMaskFile(photo.maskPath, readPhotoInfo(photo.path), MaskFrame::Stored);
    Image<Rgba8> mask(grey.width, grey.height);
    std::ranges::transform(grey.pixels, mask.pixels.begin(), [](std::uint8_t value) {
        return Rgba8{value, value, value, 255};
    });
    return mask;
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
