#pragma once

#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/image_view.h"
#include "core/base/vec.h"

namespace maquette {

/// In pixels of the image that it was found in, as the sensor stored it.
struct Keypoint {
    Vec2f position;
    float scale = 0;  ///< The blur at which it responds most.
    float angle = 0;  ///< Radians, from x towards y.
    float response = 0;
};

/// The features of one photo, in order of importance, so that the first N are a fair sample of them.
struct Features {
    int width = 0, height = 0;
    std::vector<Keypoint> keypoints;
    std::vector<Rgba8> colors;          ///< One for each keypoint.
    int descriptorBits = 0;             ///< 256, 512, 1024 or 2048.
    Buffer<std::uint32_t> descriptors;  ///< `descriptorBits / 32` words for each keypoint.
};

}  // namespace maquette
