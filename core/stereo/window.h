#pragma once

#include "core/base/vec.h"
#include "core/stereo/options.h"
#include "core/stereo/texel.h"
#include "core/stereo/unroll.h"

namespace maquette::stereo {

inline constexpr int kWindowSamples = 32;
inline constexpr int kWindowRadius = 4;

/// The samples are the squares of one colour on a chessboard, within a disc 9 pixels wide, row by row.
struct WindowPattern {
    int x[kWindowSamples] = {}, y[kWindowSamples] = {};

    MAQUETTE_HD constexpr WindowPattern() {
        int count = 0;
        for (int row = -kWindowRadius; row <= kWindowRadius; ++row) {
            for (int column = -kWindowRadius; column <= kWindowRadius; ++column) {
                if ((row + column) % 2 == 0 ||
                    row * row + column * column > kWindowRadius * kWindowRadius + 1)
                    continue;
                x[count] = column;
                y[count++] = row;
            }
        }
    }
};

/// Where a window lies in a source photo, with pixel centres at whole numbers. Over so few pixels a plane's
/// homography is affine to a hundredth of a pixel.
template <class Real>
struct WarpOf {
    Vec2<Real> centre, alongX, alongY;
};
using Warp = WarpOf<float>;

/// Weighted sums over the source's samples, each less the window's mean, in grey levels.
template <class Real>
struct WindowSumsOf {
    Real sum = 0, squares = 0, products = 0;
};
using WindowSums = WindowSumsOf<float>;

/// The reference photo around one pixel. Samples of another colour than the centre count for less, as they
/// are likely to lie on another surface.
template <class Real>
struct WindowOf {
    alignas(32) Real weights[kWindowSamples];  ///< They add up to 1.
    alignas(32) Real centred[kWindowSamples];  ///< Weight times the difference from the mean.
    Real mean, variance;

    template <class Pixels>
    MAQUETTE_HD WindowOf(const ImageView<const Texel>& image, Pixels at, const MatchWeights& match) {
        Texels texels[kWindowSamples];
        gather(image, at, texels);
        const Texels centre = at.read(image);
        MAQUETTE_UNROLL
        for (int i = 0; i < kWindowSamples; ++i)
            weights[i] = where(texels[i] == 0, 1e4f, colorDistance(texels[i], centre));
        // These four touch the centre. The bound, in grey levels, also holds if one is masked.
        constexpr float kMostContrast = 50;
        const Real contrast =
            minOf(weights[11] + weights[15] + weights[16] + weights[20], 4 * kMostContrast) / 4;
        const Real inverseReach = 1 / (match.colorReach + match.colorReachGain * contrast);
        MAQUETTE_UNROLL
        for (int i = 0; i < kWindowSamples; ++i) {
            weights[i] = square(maxOf(1 - square(weights[i] * inverseReach), 0.0f));
            centred[i] = Real(lumaOf(texels[i])) * (1 / kLumaScale);
        }
        const Real scale = 1 / maxOf(total([&](int i) { return weights[i]; }), 1e-6f);
        MAQUETTE_UNROLL
        for (Real& weight : weights) weight *= scale;
        mean = total([&](int i) { return weights[i] * centred[i]; });
        variance = total([&](int i) { return weights[i] * square(centred[i] - mean); });
        MAQUETTE_UNROLL
        for (int i = 0; i < kWindowSamples; ++i) centred[i] = weights[i] * (centred[i] - mean);
    }

    /// How far from the centre its contrast lies, squared, in pixels. A match tells the depth there.
    MAQUETTE_HD Real squaredOffset() const {
        constexpr WindowPattern kPattern;
        Vec2<Real> moment;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kWindowSamples; ++i)
            moment += Vec2<Real>{float(kPattern.x[i]), float(kPattern.y[i])} *
                      (square(centred[i]) / maxOf(weights[i], 1e-9f));
        return squaredNorm(moment) / square(variance);
    }

    /// One minus the correlation. Noise is added to both variances, so a plain window matches nothing well.
    MAQUETTE_HD Real cost(const WindowSumsOf<Real>& source, float noiseVariance) const {
        const Real sourceVariance = maxOf(source.squares - square(source.sum), 0.0f);
        return 1 -
               source.products / squareRoot((variance + noiseVariance) * (sourceVariance + noiseVariance));
    }

private:
    using Texels = BitsOf<Real>;

    template <class Pixels>
    static MAQUETTE_HD void gather(const ImageView<const Texel>& image, Pixels at, Texels* texels) {
        constexpr WindowPattern kPattern;
        if (at.hasRoom(image, kWindowRadius)) {
            MAQUETTE_UNROLL_ALWAYS
            for (int i = 0; i < kWindowSamples; ++i)
                texels[i] = at.readNear(image, kPattern.x[i], kPattern.y[i]);
            return;
        }
        MAQUETTE_UNROLL
        for (int i = 0; i < kWindowSamples; ++i)
            texels[i] = at.readBeside(image, kPattern.x[i], kPattern.y[i]);
    }

    /// Adds in eight lanes, an order that a CPU can follow with vectors.
    template <class Term>
    static MAQUETTE_HD Real total(const Term& term) {
        Real lanes[8];
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < 8; ++i) lanes[i] = (term(i) + term(i + 8)) + (term(i + 16) + term(i + 24));
        return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
               ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
    }
};
using Window = WindowOf<float>;

/// The plain version of the innermost loop; each back end has a faster one of the same shape.
struct PlainSampler {
    static WindowSums sums(const Window& window, const ImageView<const LumaPair>& source, const Warp& warp) {
        constexpr WindowPattern kPattern;
        WindowSums result;
        for (int i = 0; i < kWindowSamples; ++i) {
            const Vec2f at =
                warp.centre + warp.alongX * float(kPattern.x[i]) + warp.alongY * float(kPattern.y[i]);
            const float u = clampTo(at.x, 0.0f, float(source.width) - 1.01f);
            const float v = clampTo(at.y, 0.0f, float(source.height) - 1.01f);
            const int x = int(u), y = int(v);
            const auto column = [down = v - float(y)](LumaPair pair) {
                return float(pair & 0xffff) * (1 - down) + float(pair >> 16) * down;
            };
            const float left = column(source(x, y)), right = column(source(x + 1, y));
            const float value = (left + (u - float(x)) * (right - left)) * (1 / kLumaScale) - window.mean;
            result.sum += window.weights[i] * value;
            result.squares += window.weights[i] * value * value;
            result.products += window.centred[i] * value;
        }
        return result;
    }
};

}  // namespace maquette::stereo
