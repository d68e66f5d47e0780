#pragma once

#include "core/base/portable.h"
#include "core/stereo/options.h"

namespace maquette::stereo {

/// The lowest bit that is set; requires one.
MAQUETTE_HD int lowestBit(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __ffs(int(bits)) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/// The sources in which a plane scores best, in order. Each is one integer, with the score in the top bits,
/// so that keeping them sorted takes only minima and maxima.
class ViewChoice {
public:
    /// The score of a source that does not see the point; no source scores worse.
    static constexpr float kWorst = 1.25f;

    MAQUETTE_HD void add(int view, float score, float cost) {
        if (score >= kWorst) return;
        unsigned key = unsigned(maxOf(score, 0.0f) * kScoreScale) << 18 |
                       unsigned(clampTo(cost, 0.0f, 1.99f) * kCostScale) << 3 | unsigned(view);
        MAQUETTE_UNROLL
        for (unsigned& kept : keys_) {
            const unsigned lower = minOf(kept, key);
            key = maxOf(kept, key);
            kept = lower;
        }
    }

    MAQUETTE_HD bool empty() const { return keys_[0] == kNone; }
    MAQUETTE_HD int bestView() const { return int(keys_[0] & 7); }
    /// One minus the correlation in the best view.
    MAQUETTE_HD float bestCost() const { return float(keys_[0] >> 3 & 0x7fff) * (1 / kCostScale); }
    MAQUETTE_HD void dropBest() {
        MAQUETTE_UNROLL
        for (int i = 0; i < kMaxPixelViews; ++i) keys_[i] = i + 1 < kMaxPixelViews ? keys_[i + 1] : kNone;
    }

    MAQUETTE_HD float meanScore(int count) const {
        unsigned sum = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < kMaxPixelViews; ++i) sum += i < count ? keys_[i] >> 18 : 0;
        return float(sum) / (kScoreScale * float(count));
    }
    MAQUETTE_HD unsigned views(int count) const {
        unsigned bits = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < kMaxPixelViews; ++i)
            bits |= i < count && keys_[i] != kNone ? 1U << (keys_[i] & 7) : 0;
        return bits;
    }

private:
    static constexpr float kScoreScale = 8192, kCostScale = 16384;
    static constexpr unsigned kNone = unsigned(kWorst * kScoreScale) << 18;
    static_assert(kMaxStereoSources <= 8);

    unsigned keys_[kMaxPixelViews] = {kNone, kNone, kNone, kNone};
};

}  // namespace maquette::stereo
