#pragma once

#include "core/features/detector.h"
#include "core/features/feature_image.h"

namespace maquette {

/// The best `maxCount` candidates (all for 0), best first, without twins and without those at masked pixels.
/// The order depends only on which candidates there are.
[[nodiscard]] Buffer<Keypoint> rankCandidates(Backend& backend, Span<const Candidate> candidates,
                                              const FeatureImage& image, int maxCount, Spread spread);

}  // namespace maquette
