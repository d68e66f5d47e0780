#pragma once

#include <filesystem>

#include "core/base/image.h"
#include "core/base/photo_info.h"

// Masks as paint and segmentation programs write them. A mask may have any size, but has its photo's shape.
namespace maquette {

/// How a mask lies where its shape does not tell, as for a photo that is stored upside down.
enum class MaskFrame { Stored, Upright };

/// In the frame of the photo's stored pixels: 0 where it is to be ignored, and 255 elsewhere. Throws
/// `unreadable`.
[[nodiscard]] Image<std::uint8_t> readMaskFile(const std::filesystem::path& file, const PhotoInfo& photo,
                                               MaskFrame frame);

[[nodiscard]] bool haveOneShape(Vec2i a, Vec2i b);
/// As the photo is stored, or upright.
[[nodiscard]] bool fitsPhoto(Vec2i maskSize, const PhotoInfo& photo);

/// What an image's pixels say about its being a mask.
enum class MaskLook {
    Picture,
    CutOut,    ///< A picture with transparent parts.
    Patches,   ///< Flat areas of grey, or of a few colours.
    TwoLevels  ///< But for their edges.
};
/// Throws `unreadable`.
[[nodiscard]] MaskLook maskLookOf(const std::filesystem::path& file);

}  // namespace maquette
