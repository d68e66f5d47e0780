#pragma once

#include <memory>

#include "core/base/image.h"
#include "core/base/photo_info.h"
#include "core/project/project.h"

namespace maquette {

struct ViewCut;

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
    // Only among a capture's views:
    std::shared_ptr<const Image<std::uint8_t>> stillMask;  ///< 0 over what stays put in the frame; or null.
    std::shared_ptr<const ViewCut> cut;                    ///< Null if the view is the whole photo.

    [[nodiscard]] bool isMasked() const { return !maskPath.empty() || stillMask; }
};

/// A frame's colour image, with an empty path if it has none.
[[nodiscard]] Photo colorOf(Photo frame);

/// As `readPhoto`, with an alpha of 0 where the photo's mask is dark. It is for showing: stages use a
/// `PhotoService`.
[[nodiscard]] Image<Rgba8> loadPhoto(const Photo& photo, int minLongSide = 0);

/// Throws `missing_input`.
[[nodiscard]] Image<Rgba8> readMask(const Photo& photo);

/// Calls `hide(pixel)` for each pixel of the image whose centre lies where a mask of the photo is dark.
template <class T, class Hide>
void applyMask(const Photo& photo, Image<T>& image, const Hide& hide) {
    const auto apply = [&](const auto& mask, const auto& isDark) {
        for (int y = 0; y < image.height; ++y) {
            const int maskY = int((y + 0.5) * mask.height / image.height);
            for (int x = 0; x < image.width; ++x)
                if (isDark(mask(int((x + 0.5) * mask.width / image.width), maskY))) hide(image(x, y));
        }
    };
    if (!photo.maskPath.empty()) apply(readMask(photo), [](Rgba8 value) { return value.g < 128; });
    if (photo.stillMask) apply(*photo.stillMask, [](std::uint8_t value) { return value == 0; });
}
/// Gives those pixels an alpha of 0.
void applyMask(const Photo& photo, Image<Rgba8>& image);

/// Whether its files and its mask can be read now, whatever they hold.
[[nodiscard]] bool isInReach(const Photo& photo);

}  // namespace maquette
