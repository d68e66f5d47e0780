#pragma once

#include "core/features/feature_image.h"
#include "core/features/patch.h"

namespace maquette {

/// Finds the commonest direction of the gradients around each keypoint, and a second if it is nearly as
/// common.
struct FindDirections {
    static constexpr int kSide = 15, kBins = 32;
    static constexpr float kStep = 0.6f, kWindowSigma = 1.6f, kRivalShare = 0.8f;

    struct Scratch {
        PatchGradients<kSide> gradients;
        float window[kSide], votes[kBins], smooth[kBins];
    };

    ScaleSpaceView space;
    Span<const Keypoint> keypoints;
    bool allowSecond;
    Span<Vec2f> angles;
    Span<std::uint32_t> counts;  ///< 1 or 2.

    template <class Team>
    MAQUETTE_HD void run(int index, const Team& team, Scratch& scratch) const {
        scratch.gradients.measure(team, PatchFrame(space, keypoints[index], 1), kStep);
        team.share(kBins, [&](int i) {
            scratch.votes[i] = 0;
            const float distance = (float(i) - 0.5f * (kSide - 1)) * (kStep / kWindowSigma);
            if (i < kSide) scratch.window[i] = std::exp(-0.5f * square(distance));
        });
        team.share(1, [&](int) {
            for (int y = 0; y < kSide; ++y)
                for (int x = 0; x < kSide; ++x)
                    scratch.gradients.vote<kBins>(x, y, scratch.window[x] * scratch.window[y], scratch.votes);
        });
        team.share(kBins, [&](int i) {
            const auto at = [&](int offset) { return scratch.votes[(i + offset + kBins) % kBins]; };
            scratch.smooth[i] = 6 * at(0) + 4 * (at(-1) + at(1)) + at(-2) + at(2);
        });
        team.share(1, [&](int) { pickPeaks(index, scratch.smooth); });
    }

    MAQUETTE_HD void pickPeaks(int index, const float* histogram) const {
        Vec2f heights, found;
        for (int i = 0; i < kBins; ++i) {
            const float before = histogram[(i + kBins - 1) % kBins], here = histogram[i];
            const float after = histogram[(i + 1) % kBins];
            if (!(here > before && here >= after && here > heights.y)) continue;
            const float peak = float(i) + 0.5f * (before - after) / (before + after - 2 * here);
            const float angle = (peak > kBins / 2.0f ? peak - kBins : peak) * float(2 * kPi / kBins);
            found = here > heights.x ? Vec2f{angle, found.x} : Vec2f{found.x, angle};
            heights = here > heights.x ? Vec2f{here, heights.x} : Vec2f{heights.x, here};
        }
        angles[index] = found;
        counts[index] = allowSecond && heights.y > kRivalShare * heights.x ? 2 : 1;
    }
};

/// Writes each keypoint once for each of its directions, as far as there is room.
struct ApplyDirections {
    Span<const Keypoint> keypoints;
    Span<const Vec2f> angles;
    Span<const std::uint32_t> starts;
    Span<Keypoint> directed;

    MAQUETTE_HD void operator()(int i) const {
        for (std::uint32_t slot = starts[i]; slot < starts[i + 1] && slot < directed.size; ++slot) {
            directed[slot] = keypoints[i];
            directed[slot].angle = angles[i][int(slot - starts[i])];
        }
    }
};

struct PickColors {
    FeatureImage image;
    Span<const Keypoint> keypoints;
    Span<Rgba8> colors;

    MAQUETTE_HD void operator()(int i) const {
        colors[i] = image.color(keypoints[i].position.x, keypoints[i].position.y);
    }
};

}  // namespace maquette
