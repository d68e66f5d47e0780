#pragma once

#include "core/features/patch.h"

// Descriptors whose bits are comparisons within a square of `kSide` samples, `kStep` keypoint scales apart
// and blurred by `kBlur` of them. A test names its samples by their indices in that square.
namespace maquette {

/// ORB's test: is one sample darker than another?
struct PixelPair {
    static constexpr int kBits = 256, kSide = 31;
    static constexpr float kStep = 0.5f, kBlur = 1;

    std::uint16_t first, second;

    MAQUETTE_HD bool operator()(const float* samples) const { return samples[first] < samples[second]; }
};

/// LATCH's test: which of two small squares is more like a third? Each is named by its top-left sample.
struct PatchTriplet {
    static constexpr int kBits = 512, kSide = 40, kPatchSide = 8;
    static constexpr float kStep = 0.5f, kBlur = 0.7f;

    std::uint16_t anchor, first, second;

    MAQUETTE_HD bool operator()(const float* samples) const {
        float columns[kPatchSide] = {};
        for (const float* row = samples; row < samples + kPatchSide * kSide; row += kSide) {
            const float *centre = row + anchor, *one = row + first, *other = row + second;
            MAQUETTE_UNROLL
            for (int x = 0; x < kPatchSide; ++x)  // The difference of the two squared distances, factored.
                columns[x] += (other[x] - one[x]) * (2 * centre[x] - one[x] - other[x]);
        }
        float sum = 0;
        for (const float column : columns) sum += column;
        return sum < 0;
    }
};

template <class Test>
struct DescribeByComparisons {
    struct Scratch {
        float samples[Test::kSide * Test::kSide];
        bool bits[Test::kBits];
    };

    ScaleSpaceView space;
    Span<const Keypoint> keypoints;
    Span<const Test> tests;
    Span<std::uint32_t> descriptors;

    template <class Team>
    MAQUETTE_HD void run(int index, const Team& team, Scratch& scratch) const {
        constexpr int kWords = Test::kBits / 32;
        PatchFrame(space, keypoints[index], Test::kBlur)
            .sample<Test::kSide>(team, Test::kStep, scratch.samples);
        team.share(Test::kBits, [&](int bit) { scratch.bits[bit] = tests[bit](scratch.samples); });
        team.share(kWords, [&](int word) {
            std::uint32_t bits = 0;
            for (int bit = 0; bit < 32; ++bit) bits |= std::uint32_t(scratch.bits[word * 32 + bit]) << bit;
            descriptors[std::size_t(index) * kWords + word] = bits;
        });
    }
};

}  // namespace maquette
