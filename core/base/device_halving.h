#pragma once

#include "core/base/image.h"

namespace maquette {

/// Gives the bytes of core/base/halving.h.
struct HalvePixels {
    ImageView<const Rgba8> whole;
    ImageView<Rgba8> half;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Rgba8 a = whole(2 * x, 2 * y), b = whole(2 * x + 1, 2 * y), c = whole(2 * x, 2 * y + 1),
                    d = whole(2 * x + 1, 2 * y + 1);
        const auto mean = [](int sum) { return std::uint8_t((sum + 2) / 4); };
        half(x, y) = {mean(a.r + b.r + c.r + d.r), mean(a.g + b.g + c.g + d.g), mean(a.b + b.b + c.b + d.b),
                      minOf(minOf(a.a, b.a), minOf(c.a, d.a))};
    }
};

[[nodiscard]] DeviceImage<Rgba8> halved(const DeviceImage<Rgba8>& image);

}  // namespace maquette
