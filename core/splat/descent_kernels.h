#pragma once

#include "core/splat/harmonics.h"
#include "core/splat/loss_kernels.h"

// Adam, for the splats that a photo has shown. The others, and their moments, stay as they are.
namespace maquette::splat {

inline constexpr float kMeanMemory = 0.9f, kSquareMemory = 0.99f;

/// What a splat has done since the scene last grew, and when it last mattered.
struct SplatRecord {
    float tug = 0, blame = 0, pixels = 0, sightings = 0;
    float finestPixel = 0;  ///< The least size that a pixel has had at the splat; 0 before the first.
    int lastUseful = 0;     ///< An iteration.
    float updates = 0;
    float unused = 0;
};

struct alignas(16) SplatMoments {
    static constexpr int kFields = 10;
    float means[kFields] = {}, squares[kFields] = {};
    SplatRecord record;
};

struct ColorMoments {
    SplatColor means, squares;
};

/// Undoes the pull of the moments' start at zero.
struct AdamStart {
    float mean = 0, square = 0;

    static MAQUETTE_HD AdamStart after(float updates) {
        return {1 / (1 - std::exp(updates * std::log(kMeanMemory))),
                1 / (1 - std::exp(updates * std::log(kSquareMemory)))};
    }
    /// Returns the step for a rate of 1.
    MAQUETTE_HD float step(float gradient, float& ownMean, float& ownSquare) const {
        constexpr float kTiny = 1e-30f;
        ownMean += (gradient - ownMean) * (1 - kMeanMemory);
        ownSquare += (gradient * gradient - ownSquare) * (1 - kSquareMemory);
        return -ownMean * mean / std::sqrt(ownSquare * square + kTiny);
    }
};

struct DescentRates {
    float positionPx = 0, logScale = 0, turn = 0, logit = 0, color = 0, sheen = 0;
    /// The loss that an opaque splat costs in each photo that shows it, so that idle ones fade.
    float rent = 0;
    float thinnestPx = 0, widestShare = 0, mostStretch = 0, usefulPixels = 0, sheenDecay = 0, sizeRate = 0;
};

/// What `StepColors` needs to know of one visible splat.
struct alignas(16) ColorPull {
    Vec3f gradient, direction;
    AdamStart start;  ///< Zero if the splat was hidden.
};

/// For each visible splat. It clears the sums.
struct StepSplats {
    Span<const int> visible;
    Span<const Sprite> sprites;
    SplatCamera camera;
    float emptyDepth = 0;  ///< Nothing real stands nearer to this camera.
    DescentRates rates;
    int iteration = 0;
    Span<SpriteSums> allSums;
    Span<Splat> splats;
    Span<SplatMoments> allMoments;
    Span<ColorPull> pulls;

    /// No thinner than the photos can tell, no wider than a linear projection serves, and no needle.
    MAQUETTE_HD Vec3f bounded(Vec3f logScale, float finestPixel) const {
        const float least = std::log(rates.thinnestPx * finestPixel),
                    most = std::log(rates.widestShare * finestPixel * camera.pinhole.fx);
        const float middle = maxOf(minOf(logScale.x, logScale.y), minOf(maxOf(logScale.x, logScale.y), logScale.z));
        const float limit = minOf(most, maxOf(middle, least) + std::log(rates.mostStretch));
        return lowest(highest(logScale, Vec3f{least, least, least}), Vec3f{limit, limit, limit});
    }

    MAQUETTE_HD void operator()(int slot) const {
        constexpr float kMostLogit = 7, kFloaterFade = 0.5f;
        const int i = visible[slot];
        const SpriteSums sums = allSums[i];
        allSums[i] = {};
        if (sums.values[kPixels] == 0) {
            pulls[slot] = {};
            return;
        }
        Splat one = splats[i];
        SplatMoments moments = allMoments[i];
        const Projection projection(one, camera);
        const SplatGradient by = projection.gradient(one, camera, sums);
        const float pixel = norm(projection.inCamera) / camera.pinhole.fx;

        SplatRecord& record = moments.record;
        record.tug += sums[kTug] / kLog2E;
        record.blame += sums[kBlame];
        record.pixels += sums[kPixels];
        record.sightings += 1;
        record.finestPixel = record.finestPixel > 0 ? minOf(record.finestPixel, pixel) : pixel;
        if (sums[kPixels] > rates.usefulPixels) record.lastUseful = iteration;
        const AdamStart start = AdamStart::after(++record.updates);

        const auto step = [&](int field, float gradient) {
            return start.step(gradient, moments.means[field], moments.squares[field]);
        };
        const auto stepAll = [&](int first, Vec3f gradient) {
            return Vec3f{step(first, gradient.x), step(first + 1, gradient.y), step(first + 2, gradient.z)};
        };
        const Vec3f direction =
            normalized(transposedTimes(camera.cameraFromWorld.rotation, projection.inCamera));
        const float opacity = one.opacity();
        one.position += stepAll(0, by.position * pixel) * (rates.positionPx * (pixel + rates.sizeRate * largestOf(projection.scale)));
        one.logScale = bounded(one.logScale + stepAll(3, by.logScale) * rates.logScale, record.finestPixel);
        one.rotation = turnedBy(one.rotation, stepAll(6, by.turn) * rates.turn);
        one.logit += step(9, by.logit + rates.rent * opacity * (1 - opacity)) * rates.logit;
        const Sprite& sprite = sprites[i];
        if (sprite.depth < emptyDepth && camera.pinhole.contains(sprite.centre)) one.logit -= kFloaterFade;
        one.logit = minOf(one.logit, kMostLogit);
        splats[i] = one;
        allMoments[i] = moments;

        // A channel that is cut off at black may only rise.
        const auto pull = [&](int channel) {
            return sprite.color[channel] > 0 ? sums[kRed + channel] : minOf(sums[kRed + channel], 0.0f);
        };
        pulls[slot] = {{pull(0), pull(1), pull(2)}, direction, start};
    }
};

/// For each quarter in use of each channel of each visible splat, so that neighbours read memory in a row.
struct StepColors {
    Span<const int> visible;
    Span<const ColorPull> pulls;
    int quarters = 0;
    Vec4f rates[kQuarters];
    float decay = 0;
    Span<SplatColor> colors;
    Span<ColorMoments> moments;

    MAQUETTE_HD void operator()(int part) const {
        const int row = part / quarters, quarter = part - row * quarters, slot = row / 3, channel = row % 3;
        const ColorPull pull = pulls[slot];
        if (pull.start.mean == 0) return;
        const int i = visible[slot];
        const Vec4f basis = harmonicsOf(pull.direction, quarter), rate = rates[quarter];
        const float gradient = pull.gradient[channel];
        Vec4f terms = quarterOf(colors[i], channel, quarter),
              means = quarterOf(moments[i].means, channel, quarter),
              squares = quarterOf(moments[i].squares, channel, quarter);
        terms.x += rate.x * (pull.start.step(gradient * basis.x, means.x, squares.x) - (quarter > 0 ? decay * terms.x : 0));
        terms.y += rate.y * (pull.start.step(gradient * basis.y, means.y, squares.y) - decay * terms.y);
        terms.z += rate.z * (pull.start.step(gradient * basis.z, means.z, squares.z) - decay * terms.z);
        terms.w += rate.w * (pull.start.step(gradient * basis.w, means.w, squares.w) - decay * terms.w);
        quarterOf(colors[i], channel, quarter) = terms;
        quarterOf(moments[i].means, channel, quarter) = means;
        quarterOf(moments[i].squares, channel, quarter) = squares;
    }
};

/// One photo's exposure comes round too seldom for momentum, so only the size of its gradient is remembered.
struct ExposureMoments {
    float gain = 0, offset = 0;
};

/// For one element. It also adds the photo's mean loss to `lossSum`.
struct StepExposure {
    const SumLoss::Sum* total = nullptr;
    float gainRate = 0, offsetRate = 0;
    SplatExposure* exposure = nullptr;
    ExposureMoments* moments = nullptr;
    float* lossSum = nullptr;

    static MAQUETTE_HD Vec3f step(Vec3f gradient, float& size) {
        constexpr float kMemory = 0.8f;
        const float now = squaredNorm(gradient) / 3;
        size = size > 0 ? now + (size - now) * kMemory : now;
        return size > 0 ? gradient / -std::sqrt(size) : Vec3f{};
    }

    MAQUETTE_HD void operator()(int) const {
        const SumLoss::Sum& sum = *total;
        const auto three = [&](int first) { return Vec3f{sum[first], sum[first + 1], sum[first + 2]}; };
        exposure->gain += timesEach(exposure->gain, step(three(SumLoss::kByGain), moments->gain)) * gainRate;
        exposure->offset += step(three(SumLoss::kByOffset), moments->offset) * offsetRate;
        *lossSum += sum[SumLoss::kLoss] / maxOf(sum[SumLoss::kCounted], 1.0f);
    }
};

}  // namespace maquette::splat
