#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/base/vec.h"

// Digits that hold only noise would make up most of a stored result. Rounding to a power of two turns them
// into zeros, which take no room. It is done where a result is made, so that a stored one is the same.
namespace maquette {

/// As a share of a pixel's footprint. It adds an error of a 55th, several times less than the best photos
/// have.
inline constexpr float kFootprintStep = 1.0f / 16;
/// For sizes and deviations, as a share of themselves.
inline constexpr float kSizeStep = 1.0f / 32;

/// To a multiple of the largest power of two within `mostStep`.
MAQUETTE_HD float roundedWithin(float value, float mostStep) {
    constexpr std::uint32_t kExponent = 0x7f800000;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &mostStep, sizeof bits);
    bits &= kExponent;
    if (bits == 0 || bits == kExponent) return value;
    float step = 0;
    std::memcpy(&step, &bits, sizeof step);
    return std::rint(value / step) * step;
}

MAQUETTE_HD Vec3f roundedWithin(Vec3f value, float mostStep) {
    return {roundedWithin(value.x, mostStep), roundedWithin(value.y, mostStep),
            roundedWithin(value.z, mostStep)};
}

MAQUETTE_HD float roundedSize(float size) {
    return roundedWithin(size, size * kSizeStep);
}

}  // namespace maquette
