#pragma once

#include "core/base/geometry.h"
#include "core/base/random.h"
#include "core/surface/options.h"
#include "core/surface/packing.h"
#include "core/surface/sightings.h"

// Gives each sample of the cloud a level, from its footprint, and a cell.
namespace maquette::surface {

struct CloudView {
    Span<const Vec3f> positions, normals;
    Span<const Rgba8> colors;
    Span<const float> footprints, weights;
    Span<const float> deviations;  ///< May be empty.

    MAQUETTE_HD float deviation(int i) const { return deviations.empty() ? 0 : std::abs(deviations[i]); }
    MAQUETTE_HD bool guessed(int i) const { return !deviations.empty() && deviations[i] < 0; }
    MAQUETTE_HD bool usable(int i) const {
        const float length = squaredNorm(normals[i]);
        return std::isfinite(squaredNorm(positions[i]) + footprints[i] + weights[i]) && footprints[i] > 0 &&
               weights[i] > 0 && length > 0.25f && length < 4;
    }
};

/// How the cloud maps onto the volume.
struct Sampling {
    CloudView cloud;
    Grid grid;
    float cellFootprints = 2;  ///< The cell that a sample asks for.
    float typicalWeight = 1;
    static constexpr float kCellDeviations = 1.5f;

    MAQUETTE_HD float finestCell(int i) const { return cloud.footprints[i] * cellFootprints; }
    /// Cells finer than the noise would part one surface into several sheets. Three levels are the most.
    MAQUETTE_HD float wantedCell(int i) const {
        return clampTo(kCellDeviations * cloud.deviation(i), finestCell(i), 8 * finestCell(i));
    }
};

struct SortedSamples {
    Sampling sampling;
    Buffer<Key> keys;
    Buffer<std::uint32_t> order;   ///< For each key, the index of its sample.
    std::vector<int> levelStarts;  ///< Into `keys`; the last is the number of samples in use.
    int cellCount = 0;             ///< Of those that hold samples, in free space or not.

    [[nodiscard]] Span<const std::uint32_t> used() const {
        return order.span().subspan(0, levelStarts.back());
    }
};

/// Chooses the grid, and leaves out samples that are unusable, cropped or in free space.
[[nodiscard]] SortedSamples sortSamples(Backend& backend, const DeviceCloud& cloud,
                                        Span<const DepthView> views, const SurfaceOptions& options);
/// Keeps those of `used()` that count 1.
void keepSamples(Backend& backend, SortedSamples& samples, Slots& slots);

struct Probe {
    Vec3f position;
    float footprint = 0;  ///< 0 for a sample that is not used.
    float weight = 0;
};

/// Draws samples at random, for the host to take medians of.
struct DrawProbes {
    CloudView cloud;
    CropBox crop;
    bool cropped;
    Span<Probe> probes;

    MAQUETTE_HD void operator()(int i) const {
        constexpr int kAttempts = 64;
        Random random(0, i);
        probes[i] = {};
        for (int attempt = 0; attempt < kAttempts; ++attempt) {
            const int pick = random.below(cloud.positions.count());
            if (!cloud.usable(pick) || (cropped && !crop.contains(cloud.positions[pick]))) continue;
            probes[i] = {cloud.positions[pick], cloud.footprints[pick], cloud.weights[pick]};
            return;
        }
    }
};

/// A sample that is left out gets the level `kLevels`.
struct KeySamples {
    Sampling sampling;
    CropBox crop;
    bool cropped;
    Span<Key> keys;
    Span<std::uint32_t> order;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kCropMarginCells = 3;  // The surface runs on past the box, and is cut there.
        const Vec3f position = sampling.cloud.positions[i];
        const float wanted = sampling.wantedCell(i);
        order[i] = i;
        keys[i] = cellKey(kLevels, {});
        if (!sampling.cloud.usable(i) || (cropped && !crop.contains(position, kCropMarginCells * wanted)))
            return;
        const float least = maxOf(wanted * 0.7071f, norm(position - sampling.grid.origin) / kMaxCell);
        int level = 0;
        while (level < kLevels && sampling.grid.cellSize(level) < least) ++level;
        if (level < kLevels) keys[i] = cellKey(level, floorOf(sampling.grid.inCells(position, level)));
    }
};

struct KeepOccupied {
    Sampling sampling;
    Witnesses witnesses;
    Span<const std::uint32_t> order;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int rank) const {
        const int i = int(order[rank]);
        const CloudView& cloud = sampling.cloud;
        const float slack = 3 * cloud.footprints[i] + cloud.deviation(i);
        counts[rank] = witnesses.ask(rank, cloud.positions[i], cloud.normals[i], slack).inFreeSpace() ? 0 : 1;
    }
};

struct FindLevelStarts {
    Span<const Key> keys;
    Span<int> starts;

    MAQUETTE_HD void operator()(int level) const { starts[level] = countBelow(keys, Key(level) << 57); }
};

}  // namespace maquette::surface
