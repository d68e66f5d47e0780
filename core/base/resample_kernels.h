#pragma once

#include "core/base/image_view.h"

namespace maquette {

/// Adds up weighted pixels as one grey value.
struct GreyMean {
    float sum = 0;

    MAQUETTE_HD void add(Rgba8 pixel, float weight) { sum += weight * luma(pixel); }
    MAQUETTE_HD void add(float pixel, float weight) { sum += weight * pixel; }
    MAQUETTE_HD void store(float& target, float scale) const { target = sum * scale; }
    MAQUETTE_HD void store(std::uint8_t& target, float scale) const { target = toByte(sum * scale); }
    static MAQUETTE_HD std::uint8_t toByte(float value) { return std::uint8_t(minOf(value + 0.5f, 255.0f)); }
};

/// Adds up weighted pixels channel by channel.
struct ColorMean {
    float r = 0, g = 0, b = 0, a = 0;

    MAQUETTE_HD void add(Rgba8 pixel, float weight) {
        r += weight * float(pixel.r);
        g += weight * float(pixel.g);
        b += weight * float(pixel.b);
        a += weight * float(pixel.a);
    }
    MAQUETTE_HD void store(Rgba8& target, float scale) const {
        target = {GreyMean::toByte(r * scale), GreyMean::toByte(g * scale), GreyMean::toByte(b * scale),
                  std::uint8_t(a * scale < 128 ? 0 : 255)};
    }
};

template <class Target>
using MeanFor = std::conditional_t<std::is_same_v<Target, Rgba8>, ColorMean, GreyMean>;

template <class Source, class Target>
struct ConvertPixels {
    ImageView<const Source> source;
    ImageView<Target> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        MeanFor<Target> mean;
        mean.add(source(x, y), 1);
        mean.store(target(x, y), 1);
    }
};

/// Positions are whole numbers on a grid in which a source pixel is as long as the target's side, and a
/// target pixel as long as the source's, so the weights are exact. Sides must be below 65,536.
template <class Source, class Target>
struct ResizeByArea {
    ImageView<const Source> source;
    ImageView<Target> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        const unsigned stepX = target.width, left = unsigned(x) * source.width, right = left + source.width;
        const unsigned stepY = target.height, top = unsigned(y) * source.height, bottom = top + source.height;
        const unsigned firstColumn = left / stepX;
        MeanFor<Target> mean;
        for (unsigned row = top / stepY; row * stepY < bottom; ++row) {
            const float rowWeight = overlap(row * stepY, stepY, top, bottom);
            for (unsigned column = firstColumn; column * stepX < right; ++column)
                mean.add(source(int(column), int(row)),
                         rowWeight * overlap(column * stepX, stepX, left, right));
        }
        mean.store(target(x, y), 1 / (float(source.width) * float(source.height)));
    }

    static MAQUETTE_HD float overlap(unsigned start, unsigned length, unsigned low, unsigned high) {
        return float(int(minOf(start + length, high) - maxOf(start, low)));
    }
};

}  // namespace maquette
