#pragma once

#include "core/stereo/texel.h"

namespace maquette::stereo {

/// Softens brightness a little, since windows sample every other pixel.
struct MakeTexels {
    ImageView<const Rgba8> photo;
    float softness;  ///< The share of each of the four neighbours.
    ImageView<Texel> texels;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Rgba8 color = photo(x, y);
        const float own = luma(color);
        const auto step = [&](int dx, int dy) {
            const Rgba8 other = photo.clamped(x + dx, y + dy);
            return other.a == 0 ? 0.0f : luma(other) - own;
        };
        const float soft = own + softness * (step(-1, 0) + step(1, 0) + step(0, -1) + step(0, 1));
        const auto difference = [own](std::uint8_t channel) { return int(128.5f + 0.5f * (channel - own)); };
        texels(x, y) =
            color.a == 0 ? 0 : makeTexel(int(soft * kLumaScale), difference(color.b), difference(color.r));
    }
};

/// Filters with (1 3 3 1) in each direction, leaving out what is masked.
struct HalveTexels {
    ImageView<const Texel> fine;
    ImageView<Texel> coarse;

    MAQUETTE_HD void operator()(int x, int y) const {
        int luma = 0, blue = 0, red = 0, total = 0;
        MAQUETTE_UNROLL
        for (int tap = 0; tap < 16; ++tap) {
            const int column = tap % 4, row = tap / 4;
            const Texel texel = fine.clamped(2 * x - 1 + column, 2 * y - 1 + row);
            const int weight = (column % 3 == 0 ? 1 : 3) * (row % 3 == 0 ? 1 : 3);
            luma += weight * lumaOf(texel);
            blue += weight * blueOf(texel);
            red += weight * redOf(texel);
            total += texel == 0 ? 0 : weight;
        }
        const auto mean = [total](int sum) { return (sum + total / 2) / total; };
        coarse(x, y) = total < 16 ? 0 : makeTexel(mean(luma), mean(blue), mean(red));
    }
};

struct PairLuma {
    ImageView<const Texel> texels;
    ImageView<LumaPair> pairs;

    MAQUETTE_HD void operator()(int x, int y) const {
        pairs(x, y) =
            LumaPair(lumaOf(texels(x, y)) | lumaOf(texels(x, minOf(y + 1, texels.height - 1))) << 16);
    }
};

}  // namespace maquette::stereo
