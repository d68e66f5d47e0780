#pragma once

#include "core/base/wide.h"
#include "core/stereo/options.h"
#include "core/stereo/unroll.h"

namespace maquette::stereo {

/// The lowest bit that is set; requires one.
MAQUETTE_HD int lowestBit(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __ffs(int(bits)) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/// The same in lanes, from a float's exponent. Of up to eight bits; with none it gives one of the eight.
template <class T>
IntOf<Wide<T>> lowestBit(const Wide<T>& bits) {
    constexpr int kMantissaBits = 23, kExponentBias = 127;
    const auto power = RealOf<Wide<T>>(IntOf<Wide<T>>(bits & -bits));
    return ((power.template bitsAs<int>() >> kMantissaBits) - kExponentBias) & 7;
}

/// The sources in which a plane scores best, in order. Each is one integer, with the score in the top bits,
/// so that keeping them sorted takes only minima and maxima.
template <class Real>
class ViewChoice {
    using Int = IntOf<Real>;
    using Bits = BitsOf<Real>;

public:
    /// The score of a source that does not see the point; no source scores worse.
    static constexpr float kWorst = 1.25f;

    MAQUETTE_HD void add(Int view, Real score, Real cost) {
        if (allLanes(score >= kWorst)) return;
        Bits key = Bits(Int(maxOf(score, 0.0f) * kScoreScale)) << 18 |
                   Bits(Int(clampTo(cost, 0.0f, 1.99f) * kCostScale)) << 3 | Bits(view);
        MAQUETTE_UNROLL_ALWAYS
        for (Bits& kept : keys_) {
            const Bits lower = minOf(kept, key);
            key = maxOf(kept, key);
            kept = lower;
        }
    }

    MAQUETTE_HD MaskOf<Real> empty() const { return keys_[0] == kNone; }
    MAQUETTE_HD Int bestView() const { return Int(keys_[0] & 7); }
    /// One minus the correlation in the best view.
    MAQUETTE_HD Real bestCost() const { return Real(Int(keys_[0] >> 3 & 0x7fff)) * (1 / kCostScale); }
    MAQUETTE_HD void dropBest() {
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kMaxPixelViews; ++i)
            keys_[i] = i + 1 < kMaxPixelViews ? keys_[i + 1] : Bits(kNone);
    }

    MAQUETTE_HD Real meanScore(int count) const {
        Bits sum = 0;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kMaxPixelViews; ++i) sum += i < count ? keys_[i] >> 18 : Bits(0);
        return Real(Int(sum)) / (kScoreScale * float(count));
    }
    MAQUETTE_HD Bits views(int count) const {
        Bits bits = 0;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kMaxPixelViews; ++i)
            bits |= where(i < count && keys_[i] != kNone, 1U << (keys_[i] & 7), 0U);
        return bits;
    }

private:
    static constexpr float kScoreScale = 8192, kCostScale = 16384;
    static constexpr unsigned kNone = unsigned(kWorst * kScoreScale) << 18;
    static_assert(kMaxStereoSources <= 8);

    Bits keys_[kMaxPixelViews] = {kNone, kNone, kNone, kNone};
};

}  // namespace maquette::stereo
