#pragma once

#include "core/map/grid.h"

namespace maquette::maps {

/// The greatest or the least of nine values that lie `stride` apart. Unknown ones are passed over.
struct SpreadExtreme {
    ImageView<const float> source;
    int stride = 1;
    float sign = 1;  ///< -1 for the least.
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        float most = -HUGE_VALF;
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx)
                most = maxOf(most, sign * source.clamped(x + dx * stride, y + dy * stride));
        target(x, y) = most == -HUGE_VALF ? kNoHeight : sign * most;
    }
};

/// The mean of those of each two by two values that are known.
struct HalveField {
    ImageView<const float> source;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        float sum = 0, count = 0;
        for (int corner = 0; corner < 4; ++corner) {
            const float value = source.clamped(2 * x + corner % 2, 2 * y + corner / 2);
            sum += std::isnan(value) ? 0 : value;
            count += std::isnan(value) ? 0.0f : 1.0f;
        }
        target(x, y) = count > 0 ? sum / count : kNoHeight;
    }
};

struct FillFromHalved {
    ImageView<const float> known, halved;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        target(x, y) = std::isnan(known(x, y))
                           ? sampleBilinear(halved, (float(x) + 0.5f) / 2, (float(y) + 0.5f) / 2)
                           : known(x, y);
    }
};

/// Moves each value that is not known towards the mean of its neighbours.
struct RelaxField {
    ImageView<const float> known, source;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        target(x, y) = std::isnan(known(x, y))
                           ? 0.2f * (source(x, y) + source.clamped(x - 1, y) + source.clamped(x + 1, y) +
                                     source.clamped(x, y - 1) + source.clamped(x, y + 1))
                           : known(x, y);
    }
};

struct BlurField {
    ImageView<const float> source;
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        const auto row = [&](int at) {
            return source.clamped(x - 1, at) + 2 * source.clamped(x, at) + source.clamped(x + 1, at);
        };
        target(x, y) = (row(y - 1) + 2 * row(y) + row(y + 1)) / 16;
    }
};

}  // namespace maquette::maps
