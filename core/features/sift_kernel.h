#pragma once

#include "core/features/patch.h"

namespace maquette {

/// Histograms of gradient direction in 4 × 4 cells, as the square roots of their shares (RootSIFT). Each
/// value is compared with a ladder of thresholds, so Hamming distance is the L1 distance of the rounded
/// values.
struct DescribeSift {
    static constexpr int kCells = 4, kBins = 8, kValues = kCells * kCells * kBins;
    static constexpr int kPerCell = 4;  ///< Gradients along a cell's side.
    static constexpr int kSide =
        (kCells + 1) * kPerCell;  ///< A cell's weight reaches its neighbours' centres.

    static constexpr float kCellSize = 4, kBlur = 0.7f;  ///< In units of the keypoint's scale.
    static constexpr float kWindowSigma = 2;             ///< In cells.

    struct Scratch {
        PatchGradients<kSide> gradients;
        float weights[kCells][2 * kPerCell];
        float values[kValues];
    };

    ScaleSpaceView space;
    Span<const Keypoint> keypoints;
    int rungs;  ///< Bits for each value.
    Span<std::uint32_t> descriptors;

    template <class Team>
    MAQUETTE_HD void run(int index, const Team& team, Scratch& scratch) const {
        scratch.gradients.measure(team, PatchFrame(space, keypoints[index], kBlur), kCellSize / kPerCell);
        team.share(kCells * 2 * kPerCell, [&](int i) {
            const int cell = i / (2 * kPerCell), sample = i % (2 * kPerCell);
            const float fromCell = (float(sample) + 0.5f) / kPerCell - 1;
            const float fromKeypoint = fromCell + float(cell) - 0.5f * (kCells - 1);
            scratch.weights[cell][sample] =
                (1 - std::abs(fromCell)) * std::exp(-0.5f * square(fromKeypoint / kWindowSigma));
        });
        team.share(kCells * kCells, [&](int cell) { fillCell(cell, scratch); });
        encode(index, team, scratch.values);
    }

    static MAQUETTE_HD void fillCell(int cell, Scratch& scratch) {
        const int column = cell % kCells, row = cell / kCells;
        float* histogram = scratch.values + cell * kBins;
        for (int bin = 0; bin < kBins; ++bin) histogram[bin] = 0;
        for (int y = 0; y < 2 * kPerCell; ++y)
            for (int x = 0; x < 2 * kPerCell; ++x)
                scratch.gradients.vote<kBins>(column * kPerCell + x, row * kPerCell + y,
                                              scratch.weights[column][x] * scratch.weights[row][y],
                                              histogram);
    }

    template <class Team>
    MAQUETTE_HD void encode(int index, const Team& team, const float* values) const {
        float total = 0;
        for (int i = 0; i < kValues; ++i) total += values[i];
        const float firstRung = rungs > 4 ? 0.015f : 0.03f, lastRung = rungs > 4 ? 0.155f : 0.135f;
        const int words = rungs * kValues / 32;
        team.share(words, [&](int word) {
            const int rung = word / (kValues / 32);
            const float root = firstRung + (lastRung - firstRung) * float(rung) / float(rungs - 1);
            const float threshold = square(root) * total;
            const float* first = values + word % (kValues / 32) * 32;
            std::uint32_t bits = 0;
            for (int bit = 0; bit < 32; ++bit) bits |= std::uint32_t(first[bit] > threshold) << bit;
            descriptors[std::size_t(index) * words + word] = bits;
        });
    }
};

}  // namespace maquette
