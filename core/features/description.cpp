#include "core/features/description.h"

#include "core/base/wide_memory.h"
#include "core/features/comparison_kernel.h"
#include "core/features/lone_worker.h"
#include "core/features/orientation_kernels.h"
#include "core/features/patterns.h"
#include "core/features/sift_kernel.h"

namespace maquette {
namespace {

template <class Test>
void describeByPattern(Backend& backend, const ScaleSpaceView& space, Span<const Keypoint> keypoints,
                       const Test (&pattern)[Test::kBits], Span<std::uint32_t> descriptors) {
    const Buffer<Test> tests(backend, std::vector(pattern, pattern + Test::kBits));
    forEach(backend, keypoints.count(),
            PerPatch<DescribeByComparisons<Test>>{{space, keypoints, tests, descriptors}});
}

}  // namespace

template <class Kernel>
void PerPatch<Kernel>::operator()(int index) const {
    typename Kernel::Scratch scratch;
    kernel.run(index, LoneWorker{}, scratch);
}

Buffer<Keypoint> directKeypoints(Backend& backend, const ScaleSpaceView& space,
                                 Span<const Keypoint> keypoints, bool allowSecond, int maxCount) {
    const int count = keypoints.count();
    Buffer<Vec2f> angles(backend, count);
    Buffer<std::uint32_t> starts(backend, count + 1);
    starts.fillBytes(0);
    forEach(backend, count, PerPatch<FindDirections>{{space, keypoints, allowSecond, angles, starts}});
    backend.exclusiveScan(starts);
    const bool sizeIsKnown = !allowSecond || count == maxCount;
    const int total = sizeIsKnown ? count : int(starts.downloadOne(count));
    Buffer<Keypoint> directed(backend, maxCount > 0 ? minOf(total, maxCount) : total);
    forEach(backend, count, ApplyDirections{keypoints, angles, starts, directed});
    return directed;
}

Buffer<std::uint32_t> describeKeypoints(Backend& backend, const ScaleSpaceView& space,
                                        Span<const Keypoint> keypoints, DescriptorKind kind) {
    const int bits = descriptorBits(kind);
    Buffer<std::uint32_t> descriptors(backend, keypoints.size * (bits / 32));
    if (kind == DescriptorKind::Orb)
        describeByPattern(backend, space, keypoints, kOrbPattern, descriptors);
    else if (kind == DescriptorKind::Latch)
        describeByPattern(backend, space, keypoints, kLatchPattern, descriptors);
    else
        forEach(backend, keypoints.count(),
                PerPatch<DescribeSift>{{space, keypoints, bits / DescribeSift::kValues, descriptors}});
    return descriptors;
}

Buffer<Rgba8> colorsAt(Backend& backend, const FeatureImage& image, Span<const Keypoint> keypoints) {
    Buffer<Rgba8> colors(backend, keypoints.size);
    forEach(backend, keypoints.count(), PickColors{image, keypoints, colors});
    return colors;
}

}  // namespace maquette
