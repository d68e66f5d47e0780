#pragma once

#include "core/base/image.h"
#include "core/base/mat.h"

namespace maquette::synthetic {

/// A grey picture of overlapping shapes of all sizes, which has the statistics of a photo (the "dead leaves"
/// model) and can be drawn exactly from any viewpoint. Descriptors are learnt and tested on it.
struct LeafImageOptions {
    int width = 320, height = 240;
    std::uint32_t seed = 1;                      ///< Picks the picture.
    Mat3f imageFromPicture = Mat3f::identity();  ///< Affine. The identity shows the middle of the picture.
    float noise = 0;                             ///< In grey levels.
    std::uint32_t noiseSeed = 0;
};

[[nodiscard]] Image<std::uint8_t> drawLeafImage(const LeafImageOptions& options);

/// Stretches x, then turns and zooms, all about the middle of an image.
[[nodiscard]] Mat3f affineAboutMiddle(int width, int height, float angle, float zoom, float stretch = 1);

}  // namespace maquette::synthetic
