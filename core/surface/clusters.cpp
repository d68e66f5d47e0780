#include "core/surface/clusters.h"

#include "core/base/launch.h"
#include "core/surface/packing.h"

namespace maquette::surface {

ClusterLevel gatherClusters(Backend& backend, const SortedSamples& samples, int level,
                            const ClusterLevel& finer) {
    const int first = samples.levelStarts[level], own = samples.levelStarts[level + 1] - first;
    const Members members{samples.sampling,
                          level,
                          samples.keys.span().subspan(first, own),
                          samples.order.span().subspan(first, own),
                          finer.keys,
                          finer.clusters};
    Buffer<Key> keys(backend, own + finer.keys.size());
    Buffer<std::uint32_t> order(backend, keys.size());
    forEach(backend, keys.count(), KeyMembers{members, keys, order});
    if (!finer.keys.empty()) backend.sortByKey(keys, order, kCellKeyBits);
    Runs runs = findRuns(backend, keys);
    Buffer<Cluster> clusters(backend, runs.keys.size());
    forEach(backend, clusters.count(), MergeMembers{members, order, runs.keys, runs.starts, clusters});
    return {std::move(runs.keys), std::move(clusters)};
}

}  // namespace maquette::surface
