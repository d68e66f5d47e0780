#pragma once

#include "core/base/sums.h"
#include "core/base/vec.h"
#include "core/stereo/texel.h"

namespace maquette::stereo {

/// Adds up brightness and its square on a coarse grid.
struct SumBrightness {
    using Sum = Sums<float, 2>;
    static constexpr int kSide = 64, kCount = kSide * kSide;
    ImageView<const Rgba8> photo;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const Rgba8 color = photo(i % kSide * photo.width / kSide, i / kSide * photo.height / kSide);
        if (color.a == 0) return;
        sum[0] += luma(color);
        sum[1] += square(luma(color));
    }

    /// What counts as black beside the photo's bright parts, so that a dim photo is not all black.
    static MAQUETTE_HD float blackLevel(const Sum& sum) {
        constexpr float kShareOfBright = 0.25f, kLightestGrey = 40;
        return minOf(kShareOfBright * sum[1] / maxOf(sum[0], 1.0f), kLightestGrey);
    }
};

/// Counts the black samples, and all samples, on a frame just inside the photo's edge or its mask's.
struct SumBlackFrame {
    using Sum = Sums<int, 2>;
    static constexpr int kSide = 64, kCount = 4 * kSide;
    ImageView<const Rgba8> photo;
    Span<const SumBrightness::Sum> brightness;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const int along = i / 4, across = i % 2 == 0 ? 2 : kSide - 2;
        const Vec2i cell = i % 4 < 2 ? Vec2i{along, across} : Vec2i{across, along};
        const Vec2i start{cell.x * photo.width / kSide, cell.y * photo.height / kSide};
        for (int step = 0; step < kSide; ++step) {
            const Rgba8 color = photo(start.x + (photo.width / 2 - start.x) * step / kSide,
                                      start.y + (photo.height / 2 - start.y) * step / kSide);
            if (color.a == 0) continue;
            sum[0] += luma(color) < SumBrightness::blackLevel(brightness[0]) ? 1 : 0;
            sum[1] += 1;
            return;
        }
    }
};

/// If the photo's frame is mostly black, the subject stands before a black cloth, and all black is masked.
struct MakeTexels {
    ImageView<const Rgba8> photo;
    Span<const SumBrightness::Sum> brightness;
    Span<const SumBlackFrame::Sum> frame;
    ImageView<Texel> texels;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Rgba8 color = photo(x, y);
        const float grey = luma(color);
        const bool isCloth =
            3 * frame[0][0] > 2 * frame[0][1] && grey < SumBrightness::blackLevel(brightness[0]);
        const auto difference = [grey](std::uint8_t channel) {
            return int(128.5f + 0.5f * (channel - grey));
        };
        texels(x, y) = color.a == 0 || isCloth
                           ? 0
                           : makeTexel(int(grey * kLumaScale), difference(color.b), difference(color.r));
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
