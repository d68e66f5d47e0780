#include "core/splat/options.h"

#include <array>

#include "core/base/portable.h"

namespace maquette {
namespace {

struct Effort {
    int iterationsPerView, fewestIterations, mostIterations, budget, longestSide;
};

const Effort& effortOf(Quality quality) {
    static constexpr std::array<Effort, 3> kEfforts{{{10, 400, 5'000, 150'000, 512},
                                                     {36, 700, 30'000, 1'000'000, 1600},
                                                     {120, 1'500, 90'000, 3'000'000, 3200}}};
    return kEfforts.at(std::size_t(quality));
}

}  // namespace

int SplatOptions::iterationsFor(int viewCount) const {
    const Effort& effort = effortOf(quality);
    return iterations > 0 ? iterations
                          : clampTo(effort.iterationsPerView * viewCount, effort.fewestIterations,
                                    effort.mostIterations);
}

int SplatOptions::budget() const {
    constexpr int kSmallest = 2000;
    return maxCount > 0 ? maxOf(maxCount, kSmallest) : effortOf(quality).budget;
}

int SplatOptions::longestSide() const {
    constexpr int kSmallest = 32;
    return maxSize > 0 ? maxOf(maxSize, kSmallest) : effortOf(quality).longestSide;
}

std::vector<Setting> SplatOptions::settings() {
    return {
        integerSetting("splats.iterations", iterations, 0, 1'000'000,
                       "How often a photo is drawn and learnt from, or 0 to follow the quality and the "
                       "number of photos."),
        integerSetting("splats.max_count", maxCount, 0, 50'000'000,
                       "The most splats, from 2,000, or 0 to follow the quality."),
        integerSetting("splats.max_size", maxSize, 0, 8192,
                       "The longest side of the photos in training, in pixels, or 0 to follow the quality."),
        integerSetting("splats.degree", degree, 0, 3,
                       "The degree of the harmonics; at 0 a splat has one colour from every side."),
        flagSetting("splats.exposure", fitsExposure,
                    "Gives each photo an exposure of its own, so that the splats need not explain it.")};
}

}  // namespace maquette
