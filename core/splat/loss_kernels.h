#pragma once

#include "core/base/color.h"
#include "core/base/sums.h"
#include "core/splat/projection.h"

// A pixel's loss is the mean over its channels of 0.8 |x - y| + 0.2 (1 - SSIM).
namespace maquette::splat {

inline constexpr float kSsimShare = 0.2f;

MAQUETTE_HD Vec3f colorOf(Rgba8 color) {
    return toFloats(color) * (1.0f / 255);
}

/// A picture of the splats beside the photo that it should equal.
struct PicturePair {
    ImageView<const Vec4f> drawn;
    ImageView<const Rgba8> photo;
    const SplatExposure* exposure = nullptr;

    MAQUETTE_HD bool counts(int x, int y) const { return photo.contains(x, y) && photo(x, y).a != 0; }
    /// The drawn value and the photo's. What is white in the photo may be any brighter.
    MAQUETTE_HD Vec2f at(int x, int y, int channel) const {
        constexpr float kWhite = 0.999f;
        const float wanted = colorOf(photo(x, y))[channel];
        const float value = exposure->of(drawn(x, y).xyz()[channel], channel);
        return {wanted > kWhite ? minOf(value, wanted) : value, wanted};
    }
};

/// A tile of some maps, blurred with SSIM's window: a Gaussian of 1.5 pixels. A `Job` has `kMaps`, and
/// `load` and `store` for the maps' values at one pixel of one channel.
template <class Job>
struct WindowTile {
    static constexpr int kWidth = 32, kHeight = 16, kRadius = 5, kMaps = Job::kMaps;
    static constexpr int kOuterWidth = kWidth + 2 * kRadius, kOuterHeight = kHeight + 2 * kRadius;

    float loaded[kMaps][kOuterHeight][kOuterWidth];
    float across[kMaps][kOuterHeight][kWidth];

    static MAQUETTE_HD float window(const float* middle, std::ptrdiff_t step) {
        const auto both = [&](int offset) { return middle[offset * step] + middle[-offset * step]; };
        return 0.26601172f * middle[0] + 0.21300554f * both(1) + 0.10936069f * both(2) +
               0.03600077f * both(3) + 0.00759876f * both(4) + 0.00102838f * both(5);
    }

    /// `each(width, height, body)` calls `body(x, y)` everywhere, and returns when all is done.
    template <class Each>
    MAQUETTE_HD void run(const Each& each, const Job& job, Vec2i tile, int channel) {
        const int left = tile.x * kWidth, top = tile.y * kHeight;
        each(kOuterWidth, kOuterHeight, [&](int x, int y) {
            const Sums<float, kMaps> values = job.load(left + x - kRadius, top + y - kRadius, channel);
            MAQUETTE_UNROLL
            for (int map = 0; map < kMaps; ++map) loaded[map][y][x] = values[map];
        });
        each(kWidth, kMaps * kOuterHeight, [&](int x, int row) {
            (&across[0][0][0])[row * kWidth + x] =
                window(&loaded[0][0][0] + (row * kOuterWidth + x + kRadius), 1);
        });
        each(kWidth, kMaps * kHeight, [&](int x, int row) {
            const int map = row / kHeight, y = row % kHeight;
            loaded[map][y][x] = window(&across[map][y + kRadius][x], kWidth);
        });
        each(kWidth, kHeight, [&](int x, int y) {
            Sums<float, kMaps> values;
            MAQUETTE_UNROLL
            for (int map = 0; map < kMaps; ++map) values[map] = loaded[map][y][x];
            if (job.pair.photo.contains(left + x, top + y)) job.store(left + x, top + y, channel, values);
        });
    }
};

/// For each channel, an image of SSIM's derivatives by the window's means of x, x² + y² and xy; then SSIM.
struct SsimMaps {
    ImageView<Vec4f> stacked;

    MAQUETTE_HD Vec4f& operator()(int x, int y, int channel) const { return stacked(x, 3 * y + channel); }
};

struct MeasureSsim {
    static constexpr int kMaps = 4;
    PicturePair pair;
    SsimMaps maps;

    MAQUETTE_HD Sums<float, kMaps> load(int x, int y, int channel) const {
        if (!pair.counts(x, y)) return {};
        const Vec2f both = pair.at(x, y, channel);
        return {{both.x, both.y, squaredNorm(both), both.x * both.y}};
    }
    MAQUETTE_HD void store(int x, int y, int channel, const Sums<float, kMaps>& means) const {
        constexpr float kDarkest = 1e-4f, kFlattest = 9e-4f;  // SSIM's usual constants.
        const float product = means[0] * means[1], squares = square(means[0]) + square(means[1]);
        const float alike = 2 * product + kDarkest, together = 2 * (means[3] - product) + kFlattest;
        const float light = 1 / (squares + kDarkest), contrast = 1 / (means[2] - squares + kFlattest);
        const float ssim = alike * together * light * contrast;
        const float byMean =
            2 * (means[1] * (together - alike) * light * contrast - ssim * means[0] * (light - contrast));
        maps(x, y, channel) =
            pair.counts(x, y) ? Vec4f{byMean, -ssim * contrast, 2 * alike * light * contrast, ssim} : Vec4f{};
    }
    void runOnCpu() const;
};

/// Writes the derivatives by the exposed picture.
struct SpreadSsim {
    static constexpr int kMaps = 3;
    PicturePair pair;
    SsimMaps maps;
    ImageView<Vec4f> gradient;

    MAQUETTE_HD Sums<float, kMaps> load(int x, int y, int channel) const {
        if (!pair.photo.contains(x, y)) return {};
        const Vec4f by = maps(x, y, channel);
        return {{by.x, by.y, by.z}};
    }
    MAQUETTE_HD void store(int x, int y, int channel, const Sums<float, kMaps>& by) const {
        const Vec2f both = pair.at(x, y, channel);
        const float side = both.x > both.y ? 1 : -1, bySsim = by[0] + 2 * both.x * by[1] + both.y * by[2];
        Vec4f& all = gradient(x, y);
        (channel == 0 ? all.x : (channel == 1 ? all.y : all.z)) =
            both.x == both.y ? 0 : ((1 - kSsimShare) * side - kSsimShare * bySsim) / 3;
    }
    void runOnCpu() const;
};

/// Takes the derivatives back through the exposure, and adds up the loss.
struct SumLoss {
    enum { kByGain = 0, kByOffset = 3, kLoss = 6, kCounted, kCount };
    using Sum = Sums<float, kCount>;
    PicturePair pair;
    SsimMaps maps;
    ImageView<Vec4f> gradient;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const int x = i % gradient.width, y = i / gradient.width;
        if (!pair.counts(x, y)) {
            gradient(x, y) = {};
            return;
        }
        const Vec3f by = gradient(x, y).xyz(), drawn = pair.drawn(x, y).xyz();
        float loss = 0;
        MAQUETTE_UNROLL
        for (int channel = 0; channel < 3; ++channel) {
            const Vec2f both = pair.at(x, y, channel);
            loss +=
                ((1 - kSsimShare) * std::abs(both.x - both.y) + kSsimShare * (1 - maps(x, y, channel).w)) / 3;
            sum[kByGain + channel] += by[channel] * drawn[channel];
            sum[kByOffset + channel] += by[channel];
        }
        sum[kLoss] += loss;
        sum[kCounted] += 1;
        const Vec3f byDrawn = timesEach(by, pair.exposure->gain);
        gradient(x, y) = {byDrawn.x, byDrawn.y, byDrawn.z, 1};
    }
};

struct SumSquaredError {
    using Sum = Sums<double, 2>;  ///< Of the squares, and of their number.
    ImageView<const Rgba8> drawn, photo;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const int x = i % photo.width, y = i / photo.width;
        if (photo(x, y).a == 0) return;
        sum[0] += squaredNorm(colorOf(drawn(x, y)) - colorOf(photo(x, y)));
        sum[1] += 3;
    }
};

}  // namespace maquette::splat
