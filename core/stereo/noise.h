#pragma once

#include <cmath>

#include "core/base/backend.h"
#include "core/base/sums.h"
#include "core/stereo/texel.h"

namespace maquette::stereo {

/// The deviation of a pixel's brightness, in grey levels, as the photo's plainest parts show it.
[[nodiscard]] float noiseOf(Backend& backend, ImageView<const Texel> texels);

/// Sorts a grid of small blocks by how far their pixels lie from the mean of their neighbours.
struct CountPlainBlocks {
    /// The least is about what rounding to 8 bits leaves. Above the most, the plainest parts may well show
    /// texture, and to take that for noise would waste it.
    static constexpr float kLeast = 0.2f, kStep = 0.05f;
    static constexpr int kBins = 9;  ///< The last takes all that is rougher.
    static constexpr int kSide = 48, kCount = kSide * kSide, kBlock = 6;
    using Sum = Sums<int, kBins>;
    ImageView<const Texel> texels;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        constexpr float kBlack = 4, kWhite = 250;  // Clipped parts have lost their noise.
        constexpr float kGain = 20;                // Of the differences' variance over a pixel's.
        const int left = i % kSide * texels.width / kSide, top = i / kSide * texels.height / kSide;
        const auto grey = [&](int x, int y) { return float(lumaOf(texels.clamped(x, y))) / kLumaScale; };
        float squares = 0;
        for (int y = top; y < top + kBlock; ++y) {
            for (int x = left; x < left + kBlock; ++x) {
                if (grey(x, y) < kBlack || grey(x, y) > kWhite) return;
                squares += square(4 * grey(x, y) - grey(x - 1, y) - grey(x + 1, y) - grey(x, y - 1) -
                                  grey(x, y + 1));
            }
        }
        const float bin = (std::sqrt(squares / (kGain * kBlock * kBlock)) - kLeast) / kStep + 0.5f;
        const int own = int(clampTo(bin, 0.0f, float(kBins - 1)));
        for (int k = 0; k < kBins; ++k) sum[k] += k == own ? 1 : 0;
    }
};

}  // namespace maquette::stereo
