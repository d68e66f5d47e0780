#pragma once

#include "core/base/image_view.h"
#include "core/base/vec.h"

// Colours as floats run from 0 to 255, in sRGB.
namespace maquette {

/// For what has no colour of its own.
MAQUETTE_HD constexpr Rgba8 plainGrey() {
    return {200, 200, 200, 255};
}

MAQUETTE_HD Vec3f toFloats(Rgba8 color) {
    return {float(color.r), float(color.g), float(color.b)};
}

MAQUETTE_HD std::uint8_t toByte(float value) {
    return std::uint8_t(minOf(maxOf(0.0f, value + 0.5f), 255.0f));
}

MAQUETTE_HD Rgba8 toBytes(Vec3f color) {
    return {toByte(color.x), toByte(color.y), toByte(color.z), 255};
}

}  // namespace maquette
