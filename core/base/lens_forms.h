#pragma once

#include "core/base/lens.h"

namespace maquette {

/// The lens without its distortion.
template <class T>
[[nodiscard]] Pinhole pinholeOf(const Lens<T>& lens) {
    return {float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy), lens.width, lens.height};
}

/// For the photo reduced to that longer side. It is never enlarged, and keeps two pixels each way.
[[nodiscard]] inline Lensd shrunkTo(const Lensd& lens, int longestSide) {
    const double scale = minOf(1.0, double(longestSide) / maxOf(lens.width, lens.height));
    const auto scaled = [scale](int side) { return maxOf(2, int(std::lround(side * scale))); };
    return lens.resized(scaled(lens.width), scaled(lens.height));
}

}  // namespace maquette
