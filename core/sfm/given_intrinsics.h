#pragma once

#include <optional>

#include "core/base/error.h"
#include "core/base/lens.h"

namespace maquette {

/// Intrinsics that state no size show it by their principal point, which lies near an image's centre.
struct OtherImageSize {
    double factor = 1;     ///< The sides of the images that they belong to, over those of the camera.
    bool isWhole = false;  ///< The factor or its inverse is a small whole number, and so is exact.
};

/// Empty if the intrinsics suit the camera's size.
[[nodiscard]] std::optional<OtherImageSize> otherImageSizeOf(const Pinhole& camera);

/// The Error `bad_intrinsics`, with the numbers that would suit.
[[nodiscard]] Error otherImageSizeError(const Pinhole& camera, const OtherImageSize& other,
                                        std::string subject);

}  // namespace maquette
