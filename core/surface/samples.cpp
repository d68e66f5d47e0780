#include "core/surface/samples.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/surface/packed.h"

namespace maquette::surface {
namespace {

constexpr int kProbeCount = 4096;
constexpr int kMaxFinerLevels = 6;  ///< Below the level of the median footprint.
constexpr float kMinSamplesPerCell = 1.4f;
constexpr int kMaxSparseRetries = 3;

/// The median sample gets exactly the cell that it asks for, and lies at the origin.
Sampling chooseSampling(Backend& backend, const CloudView& cloud, const SurfaceOptions& options) {
    Buffer<Probe> drawn(backend, cloud.positions.empty() ? 0 : kProbeCount);
    forEach(backend, drawn.count(),
            DrawProbes{cloud, options.crop.value_or(CropBox{}), options.crop.has_value(), drawn});
    std::vector<Probe> probes = drawn.download();
    std::erase_if(probes, [](const Probe& probe) { return probe.footprint == 0; });
    Sampling sampling{.cloud = cloud, .cellFootprints = options.cellFootprints};
    if (probes.empty()) return sampling;
    for (int axis = 0; axis < 3; ++axis)
        sampling.grid.origin[axis] =
            quantile(probes, 0.5, [axis](const Probe& p) { return p.position[axis]; });
    constexpr double kStrayShare = 0.002;  // A few very fine samples get no level of their own.
    const auto footprint = [](const Probe& probe) { return probe.footprint; };
    const float median = quantile(probes, 0.5, footprint),
                smallest = quantile(probes, kStrayShare, footprint);
    const int finerLevels = int(minOf(std::round(std::log2(median / smallest)), float(kMaxFinerLevels)));
    sampling.grid.finestCell = median * options.cellFootprints / float(1 << finerLevels);
    sampling.typicalWeight = quantile(probes, 0.5, [](const Probe& probe) { return probe.weight; });
    return sampling;
}

void findLevels(Backend& backend, SortedSamples& samples) {
    Buffer<int> starts(backend, kLevels + 1);
    forEach(backend, starts.count(), FindLevelStarts{samples.keys, starts});
    samples.levelStarts = starts.download();
}

/// Returns the number of cells that hold samples.
int sortIntoCells(Backend& backend, SortedSamples& samples, const std::optional<CropBox>& crop) {
    forEach(backend, samples.keys.count(),
            KeySamples{samples.sampling, crop.value_or(CropBox{}), crop.has_value(), samples.keys,
                       samples.order});
    backend.sortByKey(samples.keys, samples.order, kCellKeyBits);
    findLevels(backend, samples);
    Slots cells(backend, samples.levelStarts.back());
    forEach(backend, samples.levelStarts.back(), MarkRuns{samples.keys, cells});
    return cells.settle();
}

void rejectFreeSpace(Backend& backend, SortedSamples& samples, Span<const DepthView> views) {
    const Span<const std::uint32_t> order = samples.used();
    const Buffer<int> chosen = chooseViews(backend, views, samples.sampling.cloud.positions, order);
    Slots slots(backend, order.count());
    forEach(backend, order.count(), KeepOccupied{samples.sampling, {views, chosen}, order, slots});
    keepSamples(backend, samples, slots);
}

}  // namespace

void keepSamples(Backend& backend, SortedSamples& samples, Slots& slots) {
    slots.settle();
    samples.keys = packed(samples.keys, slots);
    samples.order = packed(samples.order, slots);
    findLevels(backend, samples);
}

SortedSamples sortSamples(Backend& backend, const DeviceCloud& cloud, Span<const DepthView> views,
                          const SurfaceOptions& options) {
    const CloudView view{cloud.positions,  cloud.normals, cloud.colors,
                         cloud.footprints, cloud.weights, cloud.deviations};
    SortedSamples samples{chooseSampling(backend, view, options),
                          Buffer<Key>(backend, cloud.positions.size()),
                          Buffer<std::uint32_t>(backend, cloud.positions.size())};
    for (int attempt = 0;; ++attempt) {
        samples.cellCount = sortIntoCells(backend, samples, options.crop);
        const auto cells = float(samples.cellCount);
        const float excess = cells / float(options.maxCells);
        const bool sparse = float(samples.levelStarts.back()) < kMinSamplesPerCell * cells;
        if (excess <= 1 && (!sparse || attempt >= kMaxSparseRetries)) break;
        constexpr float kSpare = 1.08f;        // So that the next try is mostly the last.
        constexpr float kSparseGrowth = 1.4f;  // About twice the samples in a cell.
        const float growth = excess > 1 ? kSpare * std::sqrt(excess) : kSparseGrowth;
        samples.sampling.cellFootprints *= growth;
        samples.sampling.grid.finestCell *= growth;
    }
    if (!views.empty() && samples.levelStarts.back() > 0) rejectFreeSpace(backend, samples, views);
    return samples;
}

}  // namespace maquette::surface
