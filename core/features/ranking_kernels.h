#pragma once

#include <cstring>

#include "core/features/ranking.h"

namespace maquette {

/// 31 bits that grow as a value that is not negative falls.
MAQUETTE_HD std::uint32_t fallingOrder(float value) {
    std::uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return ~bits & 0x7fffffffU;
}

/// Makes keys that sort by group (a level, or a cell of a grid), then by merit, then by place.
struct KeyByGroup {
    static constexpr int kCellsPerSide = 16, kGroupShift = 56;

    Span<const Candidate> candidates;
    Spread spread;
    float cellsPerPixel;
    Span<std::uint64_t> keys;
    Span<std::uint32_t> order;

    MAQUETTE_HD void operator()(int i) const {
        const Candidate& candidate = candidates[i];
        const auto cellOf = [&](float at) { return clampTo(int(at * cellsPerPixel), 0, kCellsPerSide - 1); };
        const int cell =
            cellOf(candidate.keypoint.position.y) * kCellsPerSide + cellOf(candidate.keypoint.position.x);
        const std::uint64_t group = spread == Spread::OverLevels ? candidate.level : cell;
        keys[i] =
            group << kGroupShift | std::uint64_t{fallingOrder(candidate.merit) >> 7} << 32 | candidate.place;
        order[i] = i;
    }
};

/// Makes the keys of the final order from those of `KeyByGroup`, once sorted. Rejected candidates go last.
struct KeyByPriority {
    Span<const Candidate> candidates;
    Span<const std::uint64_t> groupKeys;
    Span<const std::uint32_t> order;
    FeatureImage image;
    Spread spread;
    Span<std::uint64_t> keys;
    Span<unsigned> rejectedCount;

    MAQUETTE_HD void operator()(int i) const {
        const Candidate& candidate = candidates[order[i]];
        if ((i > 0 && groupKeys[i] == groupKeys[i - 1]) || touchesMask(candidate.keypoint)) {
            keys[i] = 0xffffffffU;
            fetchAdd(rejectedCount[0], 1);
            return;
        }
        keys[i] = fallingOrder(priority(candidate, float(i - firstInGroup(i))));
    }

    MAQUETTE_HD float priority(const Candidate& candidate, float rankInGroup) const {
        constexpr float kUncrowded = 4;  // About how many keypoints a cell takes before they count for less.
        if (spread == Spread::OverLevels) return 1 / ((rankInGroup + 1) * candidate.keypoint.scale);
        return spread == Spread::None ? candidate.merit
                                      : candidate.merit / std::sqrt(1 + rankInGroup / kUncrowded);
    }

    MAQUETTE_HD int firstInGroup(int i) const {
        const std::uint64_t lowest = groupKeys[i] >> KeyByGroup::kGroupShift << KeyByGroup::kGroupShift;
        int low = 0, high = i;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (groupKeys[middle] < lowest)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    /// The edge of a mask makes keypoints of its own, so the surroundings must be clear too.
    MAQUETTE_HD bool touchesMask(const Keypoint& keypoint) const {
        if (!image.isColor()) return false;
        const float reach = 2 * keypoint.scale;
        bool masked = false;
        for (int y = -1; y <= 1; ++y)
            for (int x = -1; x <= 1; ++x)
                masked |=
                    image
                        .color(keypoint.position.x + float(x) * reach, keypoint.position.y + float(y) * reach)
                        .a == 0;
        return masked;
    }
};

struct GatherKeypoints {
    Span<const Candidate> candidates;
    Span<const std::uint32_t> order;
    Span<Keypoint> keypoints;

    MAQUETTE_HD void operator()(int i) const { keypoints[i] = candidates[order[i]].keypoint; }
};

}  // namespace maquette
