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

/// The sphere on which the sky is drawn.
struct SkyShell {
    Vec3f centre;
    float radius = 0;
};

struct GrowthRule {
    int mostSplats = 0;  ///< Afterwards. Those that are pulled hardest are split first.
    int idleSince = 0;   ///< A splat that has not mattered since this iteration goes, unless it is sky.
    SkyShell shell;
    float leastTug = 0, leastOpacity = 0, blamePower = 0, sightPower = 0, offset = 0, along = 0, across = 0, fade = 0;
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
        const SplatRecord& record = moments[i].record;
        const bool isSky = norm(splats[i].position - rule.shell.centre) > rule.shell.radius / 2;
        const bool stays = splats[i].opacity() > rule.leastOpacity && (isSky || record.lastUseful >= rule.idleSince);
        float tug = record.tug / std::pow(maxOf(record.sightings, 1.0f), rule.sightPower);
        if (rule.blamePower > 0 && tug > 0) tug *= std::pow(record.blame / record.pixels / 0.04f, rule.blamePower);
        heirs[i] = stays ? 1 : 0;
        keys[i] = stays && tug > rule.leastTug ? kContent - std::bit_cast<std::uint32_t>(tug) : kContent;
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
    GrowthRule rule;
    Span<Splat> splats;
    Span<SplatColor> colors;
    Span<SplatMoments> moments;
    Span<ColorMoments> colorMoments;

    /// One of two that lie along the longest axis, and together look much like the whole.
    MAQUETTE_HD Splat halfOf(Splat one, float side) const {
        const float longest = largestOf(one.logScale);
        const int axis = one.logScale.x == longest ? 0 : (one.logScale.y == longest ? 1 : 2);
        one.position += rotationFromQuaternion(one.rotation).column(axis) * (side * rule.offset * std::exp(longest));
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k) one.logScale[k] += std::log(k == axis ? rule.along : rule.across);
        const float opacity = one.opacity() * rule.fade;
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
            moments[heir].record = {.finestPixel = record.finestPixel,
                                    .lastUseful = record.lastUseful,
                                    .updates = count == 1 ? record.updates : 0};
        }
    }
};

}  // namespace maquette::splat
