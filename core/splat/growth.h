#pragma once

#include <bit>

#include "core/base/buffer.h"
#include "core/splat/descent_kernels.h"

namespace maquette::splat {

/// Splats with all that training remembers of each.
struct Population {
    Buffer<Splat> splats;
    Buffer<SplatColor> colors;
    Buffer<SplatMoments> moments;
    Buffer<ColorMoments> colorMoments;

    [[nodiscard]] int count() const { return splats.count(); }
    [[nodiscard]] SplatSpans spans() const { return {splats, colors}; }
};

struct GrowthRule {
    int mostSplats = 0;  ///< Afterwards. Those that are pulled hardest are split first.
    int idleSince = 0;   ///< A splat that has not mattered since this iteration goes, unless it is sky.
    float passes = 1;    ///< Over the photos, since the last growth.
    SplatSky sky;
    bool splitsSky = true;
};

/// Drops the faint and the idle, and splits those that the photos pull apart. The order stays.
[[nodiscard]] Population regrown(const Population& old, const GrowthRule& rule);

/// Gives each splat its number of heirs, 0 or 1, and a key that is lower the more it should be split.
struct JudgeSplats {
    static constexpr std::uint64_t kContent = 0xffffffff;
    Span<const Splat> splats;
    Span<const SplatMoments> moments;
    GrowthRule rule;
    Span<std::uint32_t> heirs;
    Span<std::uint64_t> keys;
    Span<std::uint32_t> order;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kLeastOpacity = 0.01f;  // A fainter splat shifts a pixel by under three grey levels.
        constexpr float kLeastTug = 0.9f;       // In a photo's summed loss, for a pixel of motion.
        // Any two photos can be explained by detail that is in the wrong place.
        constexpr float kFewestViews = 2.5f;
        const SplatRecord& record = moments[i].record;
        const bool isSky = rule.sky.holds(splats[i].position);
        const bool stays =
            splats[i].opacity() > kLeastOpacity && (isSky || record.lastUseful >= rule.idleSince);
        const float tug = record.tug / maxOf(record.sightings, 1.0f);
        const bool splits = stays && tug > kLeastTug && record.sightings >= kFewestViews * rule.passes &&
                            (rule.splitsSky || !isSky);
        heirs[i] = stays ? 1 : 0;
        keys[i] = splits ? kContent - std::bit_cast<std::uint32_t>(tug) : kContent;
        order[i] = i;
    }
};

struct CountHeirs {
    using Sum = Sums<int, 1>;
    Span<const std::uint32_t> heirs;

    MAQUETTE_HD void operator()(int i, Sum& sum) const { sum[0] += int(heirs[i]); }
};

struct ChooseSplits {
    Span<const std::uint64_t> keys;
    Span<const std::uint32_t> order;
    Span<std::uint32_t> heirs;

    MAQUETTE_HD void operator()(int rank) const {
        if (keys[rank] != JudgeSplats::kContent) heirs[order[rank]] = 2;
    }
};

struct WriteHeirs {
    SplatSpans old;
    Span<const SplatMoments> oldMoments;
    Span<const ColorMoments> oldColorMoments;
    Span<const std::uint32_t> firstHeirs;
    float passes = 1;
    Span<Splat> splats;
    Span<SplatColor> colors;
    Span<SplatMoments> moments;
    Span<ColorMoments> colorMoments;

    /// One of two that lie along the longest axis, and together look much like the whole.
    static MAQUETTE_HD Splat halfOf(Splat one, float side) {
        // Their squares add up to 1, which keeps the variance.
        constexpr float kOffset = 0.8f, kAlong = 0.6f;
        // The two overlap, so each is a little thinner and fainter.
        constexpr float kAcross = 0.9f, kFade = 0.7f;
        const float longest = largestOf(one.logScale);
        const int axis = one.logScale.x == longest ? 0 : (one.logScale.y == longest ? 1 : 2);
        one.position +=
            rotationFromQuaternion(one.rotation).column(axis) * (side * kOffset * std::exp(longest));
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k) one.logScale[k] += std::log(k == axis ? kAlong : kAcross);
        const float opacity = one.opacity() * kFade;
        one.logit = std::log(opacity / (1 - opacity));
        return one;
    }

    MAQUETTE_HD void operator()(int i) const {
        const std::uint32_t first = firstHeirs[i], count = firstHeirs[i + 1] - first;
        for (std::uint32_t heir = first; heir < first + count; ++heir) {
            const SplatRecord& record = oldMoments[i].record;
            splats[heir] = count == 1 ? old.splats[i] : halfOf(old.splats[i], heir == first ? -1 : 1);
            colors[heir] = old.colors[i];
            moments[heir] = count == 1 ? oldMoments[i] : SplatMoments{};
            colorMoments[heir] = count == 1 ? oldColorMoments[i] : ColorMoments{};
            moments[heir].record = record;
            moments[heir].record.tug = moments[heir].record.sightings = 0;
            moments[heir].record.views = record.sightings / passes;
            if (count > 1) moments[heir].record.updates = 0;
        }
    }
};

}  // namespace maquette::splat
