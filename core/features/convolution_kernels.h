#pragma once

#include "core/features/convolution.h"

namespace maquette {

/// Folds an index into [0, size): -1 becomes 1, and `size` becomes `size - 2`.
MAQUETTE_HD int mirrored(int index, int size) {
    if (size == 1) return 0;
    while (unsigned(index) >= unsigned(size)) index = index < 0 ? -index : 2 * (size - 1) - index;
    return index;
}

template <class Pixel>
struct ConvolveSeparable {
    ImageView<const Pixel> source;
    Taps alongX, alongY;
    ImageView<float> target;

    void runOnCpu() const;
};

template <class Pixel>
struct Convolve {
    ImageView<const Pixel> source;
    ImageView<const float> weights;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        float sum = 0;
        for (int v = 0; v < weights.height; ++v) {
            const int row = mirrored(y + v - weights.height / 2, source.height);
            for (int u = 0; u < weights.width; ++u)
                sum += weights(u, v) * float(source(mirrored(x + u - weights.width / 2, source.width), row));
        }
        target(x, y) = sum;
    }
};

}  // namespace maquette
