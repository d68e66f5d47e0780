#pragma once

#include <memory>

#include "core/base/image.h"
#include "core/base/photo_info.h"
#include "core/project/project.h"

namespace maquette {

/// A photo, frame or scan that takes part.
struct Photo {
    std::string name;
    std::filesystem::path path;
    std::filesystem::path maskPath;  ///< Empty without a mask.
    std::string hash;                ///< Of the file and its mask.
    int index = 0;                   ///< In `Workspace::photos()`.
    int capture = 0;
    std::shared_ptr<const Input> input;
    std::string role;  ///< Of `path` among the input's files; empty for its own.
};

/// A frame's colour image, with an empty path if it has none.
[[nodiscard]] Photo colorOf(Photo frame);

/// As `readPhoto`, with an alpha of 0 where the photo's mask is dark. It is for showing: stages use a
/// `PhotoService`.
[[nodiscard]] Image<Rgba8> loadPhoto(const Photo& photo, int minLongSide = 0);

/// Throws `missing_input`.
[[nodiscard]] Image<Rgba8> readMask(const Photo& photo);

/// Calls `hide(pixel)` for each pixel of the image whose centre lies where the photo's mask is dark.
template <class T, class Hide>
void applyMask(const Photo& photo, Image<T>& image, const Hide& hide) {
    if (photo.maskPath.empty()) return;
    const Image<Rgba8> mask = readMask(photo);
    for (int y = 0; y < image.height; ++y) {
        const int maskY = int((y + 0.5) * mask.height / image.height);
        for (int x = 0; x < image.width; ++x)
            if (mask(int((x + 0.5) * mask.width / image.width), maskY).g < 128) hide(image(x, y));
    }
}
/// Gives those pixels an alpha of 0.
void applyMask(const Photo& photo, Image<Rgba8>& image);

/// Whether its files and its mask can be read now, whatever they hold.
[[nodiscard]] bool isInReach(const Photo& photo);

}  // namespace maquette
