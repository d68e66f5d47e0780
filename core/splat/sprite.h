#pragma once

#include "core/base/atomic.h"
#include "core/base/vec.h"

// A splat as one camera sees it, and what it does to a pixel, forward and backward. `Real` is a float on the
// device, and a row of eight on the processor.
namespace maquette::splat {

inline constexpr int kTileSide = 16;
/// As in the viewers of splat files: a splat ends where its alpha falls to 1/255, and never hides all.
inline constexpr float kLog2Faintest = -7.99435344f, kMostAlpha = 0.99f;
/// A pixel that lets less light through is finished: the rest is a quarter of a grey level.
inline constexpr float kOpaque = 1e-3f;
inline constexpr float kLog2E = 1.44269504f;

struct alignas(16) Sprite {
    Vec2f centre;
    Vec2f reach;  ///< Half the sides of the box outside which it is too faint.
    /// The logarithm to base 2 of its alpha is `peak + xx dx² + xy dx dy + yy dy²`.
    float peak = 0, xx = 0, xy = 0, yy = 0;
    Vec3f color;
    float depth = 0;

    template <class Real>
    MAQUETTE_HD Real powerAt(Real dx, float dy) const {
        return dx * (xx * dx + xy * dy) + (yy * dy * dy + peak);
    }

    /// Whether it shows within the square of pixels that starts at `corner`.
    MAQUETTE_HD bool touches(Vec2i corner, int side) const {
        const Vec2f low = corner.as<float>() + Vec2f{0.5f, 0.5f} - centre;
        const Vec2f high = low + Vec2f{float(side - 1), float(side - 1)};
        const float x = clampTo(0.0f, low.x, high.x), y = clampTo(0.0f, low.y, high.y);
        return maxOf(powerAt(x, clampTo(-0.5f * xy * x / yy, low.y, high.y)),
                     powerAt(clampTo(-0.5f * xy * y / xx, low.x, high.x), y)) >= kLog2Faintest;
    }
};

/// What the backward pass adds up for each splat, over the pixels. With `g` the loss's derivative by the
/// logarithm of alpha, the first six are the sums of g, g dx, g dy, g dx², g dx dy and g dy².
enum SpriteSum { kG, kGx, kGy, kGxx, kGxy, kGyy, kRed, kGreen, kBlue, kTug, kPixels, kSpriteSumCount };

/// In fixed point, so that the order of the additions does not matter.
struct alignas(32) SpriteSums {
    /// Leaves room for a splat that fills a photo of ten million pixels.
    static constexpr float kUnit = 0x1p20f;
    Atomic64 values[kSpriteSumCount] = {};

    MAQUETTE_HD void add(int sum, float value) {
        fetchAdd(values[sum], Atomic64(static_cast<long long>(value * kUnit)));
    }
    MAQUETTE_HD float operator[](int sum) const {
        return float(static_cast<long long>(values[sum])) * (1 / kUnit);
    }
};

/// Each back end has its own fast `exp2` and `abs`.
template <class Real>
struct Maths;

template <class Real>
MAQUETTE_HD Real alphaOf(const Sprite& sprite, Real dx, float dy, Real clear) {
    const Real power = sprite.powerAt(dx, dy), whole = Maths<Real>::exp2(power), none{};
    const Real alpha = whole < kMostAlpha ? whole : none + kMostAlpha;
    const Real shown = power >= kLog2Faintest ? alpha : none;
    return clear > kOpaque ? shown : none;
}

/// Takes the sprites from front to back.
template <class Real>
struct PixelBlend {
    Real clear{};  ///< The share of the light that still gets through.
    Real red{}, green{}, blue{};
    Real depth{};  ///< Of the sprite at which half was hidden.

    MAQUETTE_HD void add(const Sprite& sprite, Real dx, float dy) {
        const Real weight = alphaOf(sprite, dx, dy, clear) * clear;
        red += weight * sprite.color.x;
        green += weight * sprite.color.y;
        blue += weight * sprite.color.z;
        depth = clear > 0.5f ? Real{} + sprite.depth : depth;
        clear -= weight;
    }
};

/// Goes through the same sprites in the same order, so it needs nothing of the forward pass but its result.
template <class Real>
struct PixelUnblend {
    Real clear{};
    Real red{}, green{}, blue{};  ///< The loss's derivatives.
    Real behind{};                ///< Their product with the colour that is still to come.

    MAQUETTE_HD void add(const Sprite& sprite, Real dx, float dy, Real* sums) {
        const Real alpha = alphaOf(sprite, dx, dy, clear), weight = alpha * clear;
        const Real own = weight * (red * sprite.color.x + green * sprite.color.y + blue * sprite.color.z);
        behind -= own;
        clear -= weight;
        const Real g = own - Maths<Real>::quotient(behind * alpha, 1 - alpha), gx = g * dx, gy = g * dy;
        sums[kG] += g;
        sums[kGx] += gx;
        sums[kGy] += gy;
        sums[kGxx] += gx * dx;
        sums[kGxy] += gx * dy;
        sums[kGyy] += gy * dy;
        sums[kRed] += weight * red;
        sums[kGreen] += weight * green;
        sums[kBlue] += weight * blue;
        // Pixels that pull a splat in opposite ways cancel in its gradient, and add up here.
        sums[kTug] += Maths<Real>::abs(2 * sprite.xx * gx + sprite.xy * gy) +
                      Maths<Real>::abs(2 * sprite.yy * gy + sprite.xy * gx);
        sums[kPixels] += weight;
    }
};

}  // namespace maquette::splat
