#pragma once

#include "core/splat/harmonics.h"
#include "core/splat/loss_kernels.h"

// Adam, for the splats that a photo has shown. The others, and their moments, stay as they are.
namespace maquette::splat {

inline constexpr float kMeanMemory = 0.9f, kSquareMemory = 0.99f;

/// What training knows of a splat's past.
struct SplatRecord {
    float tug = 0, sightings = 0;  ///< Sums since the scene last grew.
    float updates = 0;             ///< Since it was made.
    // Its heirs get the rest:
    float views = 0;        ///< Roughly how many photos show it.
    float finestPixel = 0;  ///< The least size that a pixel has had at it; 0 until it is first seen.
    int lastUseful = 0;     ///< An iteration.
    Vec3f home;             ///< Where its seed lay.
    Vec3f unused;           ///< Pads `SplatMoments` to 128 bytes.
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
    float positionPx = 0, logScale = 0, turn = 0, logit = 0;
    float color = 0, sheen = 0;  ///< For the constant harmonic, and for the others.
    float gain = 0;
};

struct SplatBounds {
    float emptyDepth = 0;  ///< Nothing real stands nearer to this camera.
    // As shares of a splat's distance:
    float widest = 0.15f;        ///< Beyond it a linear projection no longer serves.
    float leash = INFINITY;      ///< How far it may drift from its seed.
    float fixedFrom = INFINITY;  ///< Splats beyond this distance learn only their colour.
};

/// What `StepColors` needs to know of one visible splat.
struct ColorPull {
    Vec3f gradient, direction;
    AdamStart start;  ///< Zero if the splat was hidden.
    float sheenShare = 0;
};

/// For each visible splat. It clears the sums.
struct StepSplats {
    Span<const int> visible;
    Span<const Sprite> sprites;
    SplatCamera camera;
    SplatBounds bounds;
    DescentRates rates;
    int iteration = 0;
    Span<SpriteSums> allSums;
    Span<Splat> splats;
    Span<SplatMoments> allMoments;
    Span<ColorPull> pulls;

    /// No thinner than the photos can tell, and no needle.
    MAQUETTE_HD Vec3f bounded(Vec3f logScale, float finestPixel) const {
        constexpr float kThinnestPx = 0.15f, kMostStretch = 10;
        const float least = std::log(kThinnestPx * finestPixel),
                    most = std::log(bounds.widest * finestPixel * camera.pinhole.fx);
        const float middle =
            maxOf(minOf(logScale.x, logScale.y), minOf(maxOf(logScale.x, logScale.y), logScale.z));
        const float limit = minOf(most, maxOf(middle, least) + std::log(kMostStretch));
        return lowest(highest(logScale, Vec3f{least, least, least}), Vec3f{limit, limit, limit});
    }

    MAQUETTE_HD void operator()(int slot) const {
        constexpr float kMostLogit = 7;  // An opacity of 0.999, from which it can still come back.
        // What the logit loses each time that a splat is seen where nothing real stands.
        constexpr float kFloaterFade = 0.5f;
        constexpr float kUsefulPixels = 0.2f;   // A splat that shows for less has not mattered to the photo.
        constexpr float kStrideBySize = 0.15f;  // A large splat takes larger steps.
        // The loss that an opaque splat costs in each photo, so that idle ones fade.
        constexpr float kRent = 0.06f;
        // With fewer, sixteen harmonics would learn each photo by heart.
        constexpr float kViewsForSheen = 20;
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
        if (record.finestPixel == 0) record.home = one.position;
        record.sightings += 1;
        record.finestPixel = record.finestPixel > 0 ? minOf(record.finestPixel, pixel) : pixel;
        if (sums[kPixels] > kUsefulPixels) record.lastUseful = iteration;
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
        one.position += stepAll(0, by.position * pixel) *
                        (rates.positionPx * (pixel + kStrideBySize * largestOf(projection.scale)));
        if (const float slack = bounds.leash * norm(projection.inCamera) / norm(one.position - record.home);
            slack < 1)
            one.position = record.home + (one.position - record.home) * slack;
        one.logScale = bounded(one.logScale + stepAll(3, by.logScale) * rates.logScale, record.finestPixel);
        one.rotation = turnedBy(one.rotation, stepAll(6, by.turn) * rates.turn);
        one.logit += step(9, by.logit + kRent * opacity * (1 - opacity)) * rates.logit;
        const Sprite& sprite = sprites[i];
        if (sprite.depth < bounds.emptyDepth && camera.pinhole.contains(sprite.centre))
            one.logit -= kFloaterFade;
        one.logit = minOf(one.logit, kMostLogit);
        if (norm(projection.inCamera) < bounds.fixedFrom) splats[i] = one;
        allMoments[i] = moments;

        // A channel that is cut off at black may only rise.
        const auto pull = [&](int channel) {
            return sprite.color[channel] > 0 ? sums[kRed + channel] : minOf(sums[kRed + channel], 0.0f);
        };
        pulls[slot] = {
            {pull(0), pull(1), pull(2)}, direction, start, minOf(record.views / kViewsForSheen, 1.0f)};
    }
};

/// For each quarter in use of each channel of each visible splat, so that neighbours read memory in a row.
struct StepColors {
    Span<const int> visible;
    Span<const ColorPull> pulls;
    int quarters = 0;
    Vec4f rates[kQuarters];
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
        terms.x += (quarter > 0 ? pull.sheenShare : 1) * rate.x *
                   pull.start.step(gradient * basis.x, means.x, squares.x);
        terms.y += pull.sheenShare * rate.y * pull.start.step(gradient * basis.y, means.y, squares.y);
        terms.z += pull.sheenShare * rate.z * pull.start.step(gradient * basis.z, means.z, squares.z);
        terms.w += pull.sheenShare * rate.w * pull.start.step(gradient * basis.w, means.w, squares.w);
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
    float rate = 0;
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
        // Gains and colours could drift against each other, and leave a scene that looks like no photo.
        constexpr float kPull = 0.3f, kOffsetShare = 0.3f;
        const SumLoss::Sum& sum = *total;
        const auto three = [&](int first) { return Vec3f{sum[first], sum[first + 1], sum[first + 2]}; };
        const Vec3f gain = exposure->gain, away{std::log(gain.x), std::log(gain.y), std::log(gain.z)};
        exposure->gain += timesEach(gain, step(three(SumLoss::kByGain), moments->gain) - away * kPull) * rate;
        exposure->offset += step(three(SumLoss::kByOffset), moments->offset) * (rate * kOffsetShare);
        *lossSum += sum[SumLoss::kLoss] / maxOf(sum[SumLoss::kCounted], 1.0f);
    }
};

}  // namespace maquette::splat
