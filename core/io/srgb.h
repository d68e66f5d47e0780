#pragma once

#include <algorithm>
#include <cmath>

// The curve of sRGB, on values from 0 to 1.
namespace maquette {

[[nodiscard]] inline double linearFromSrgb(double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

[[nodiscard]] inline double srgbFromLinear(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(std::min(value, 1.0), 1 / 2.4) - 0.055;
}

}  // namespace maquette
