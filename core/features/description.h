#pragma once

#include "core/base/keypoint.h"
#include "core/features/feature_image.h"
#include "core/features/options.h"

namespace maquette {

struct ScaleSpaceView;

/// Turns upright keypoints along their gradients, keeping the order. With `allowSecond`, one that has two
/// directions appears twice. The result is cut to `maxCount`, unless that is 0.
[[nodiscard]] Buffer<Keypoint> directKeypoints(Backend& backend, const ScaleSpaceView& space,
                                               Span<const Keypoint> keypoints, bool allowSecond,
                                               int maxCount);

/// `descriptorBits(kind) / 32` words for each keypoint. Beyond the image's edge, the edge repeats.
[[nodiscard]] Buffer<std::uint32_t> describeKeypoints(Backend& backend, const ScaleSpaceView& space,
                                                      Span<const Keypoint> keypoints, DescriptorKind kind);

[[nodiscard]] Buffer<Rgba8> colorsAt(Backend& backend, const FeatureImage& image,
                                     Span<const Keypoint> keypoints);

}  // namespace maquette
