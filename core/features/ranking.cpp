#include "core/base/launch.h"
#include "core/features/ranking_kernels.h"

namespace maquette {

Buffer<Keypoint> rankCandidates(Backend& backend, Span<const Candidate> candidates, const FeatureImage& image,
                                int maxCount, Spread spread) {
    const int count = candidates.count();
    if (count == 0) return {};
    Buffer<std::uint64_t> groupKeys(backend, count), keys(backend, count);
    Buffer<std::uint32_t> order(backend, count);
    const float cellsPerPixel = KeyByGroup::kCellsPerSide / float(maxOf(image.width(), image.height()));
    forEach(backend, count, KeyByGroup{candidates, spread, cellsPerPixel, groupKeys, order});
    backend.sortByKey(groupKeys, order, 64);

    Buffer<unsigned> rejected(backend, 1);
    rejected.fillBytes(0);
    forEach(backend, count, KeyByPriority{candidates, groupKeys, order, image, spread, keys, rejected});
    backend.sortByKey(keys, order, 32);

    const int usable = count - int(rejected.downloadOne(0));
    Buffer<Keypoint> keypoints(backend, maxCount > 0 ? minOf(maxCount, usable) : usable);
    forEach(backend, keypoints.count(), GatherKeypoints{candidates, order, keypoints});
    return keypoints;
}

}  // namespace maquette
