#include "core/surface/bricks.h"

#include "core/base/launch.h"
#include "core/surface/packing.h"

namespace maquette::surface {
namespace {

/// The top level spans the scene with about this many clusters.
constexpr int kTopClusters = 32;

Buffer<Key> chooseBricks(Backend& backend, int level, const ClusterLevel& clusters, Span<const Key> finer) {
    const int count = clusters.keys.count() + finer.count();
    Slots slots(backend, count);
    forEach(backend, count, ProposeBricks{level, clusters.keys, clusters.clusters, finer, slots, {}});
    Buffer<Key> keys(backend, slots.settle());
    if (keys.empty()) return keys;
    forEach(backend, count, ProposeBricks{level, clusters.keys, clusters.clusters, finer, slots, keys});
    backend.sortByKey(keys, {}, kBrickKeyBits);
    return findRuns(backend, keys).keys;
}

}  // namespace

Volume layBricks(Backend& backend, const SortedSamples& samples) {
    Volume volume{.grid = samples.sampling.grid, .levelStarts = {0}};
    std::vector<ClusterLevel> levels(1);  // Entry 0 stands for the empty level below the finest.
    std::vector<Buffer<Key>> brickKeys(1);
    for (int level = 0; level < kLevels; ++level) {
        levels.push_back(gatherClusters(backend, samples, level, levels.back()));
        brickKeys.push_back(chooseBricks(backend, level, levels.back(), brickKeys.back()));
        volume.levelStarts.push_back(volume.levelStarts.back() + brickKeys.back().count());
        const bool allGathered = samples.levelStarts[level + 1] == samples.levelStarts.back();
        if (allGathered && levels.back().keys.count() <= kTopClusters) break;
    }
    volume.clusters.resize(levels.size() - 1);
    volume.bricks = Buffer<Brick>(backend, volume.levelStarts.back());
    BrickIndex coarser;
    for (int level = volume.levelCount() - 1; level >= 0; --level) {
        const BrickIndex own{brickKeys[level + 1], volume.levelStarts[level]};
        forEach(backend, own.keys.count(), PlaceBricks{own, coarser, levels[level + 1].keys, volume.bricks});
        forEach(backend, own.keys.count() * 27, LinkBricks{own, volume.bricks});
        volume.clusters[level] = std::move(levels[level + 1].clusters);
        coarser = own;
    }
    return volume;
}

Volume buildVolume(Backend& backend, const SortedSamples& samples) {
    Volume volume = layBricks(backend, samples);
    volume.distances = Buffer<float>(backend, volume.bricks.size() * kBrickCells);
    return volume;
}

}  // namespace maquette::surface
