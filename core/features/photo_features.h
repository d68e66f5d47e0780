#pragma once

#include <functional>

#include "core/base/image.h"
#include "core/base/keypoint.h"
#include "core/base/solver.h"
#include "core/features/options.h"

namespace maquette {

/// Turns what was found in a reduced copy of a photo into pixels of the photo itself.
void enlargeTo(Features& features, Vec2i photoSize, int copyWidth);

/// Every step of the search for keypoints in one photo, or in a region of it.
struct FeatureTrace {
    Vec2d low, high;  ///< What was searched, in the photo's pixels.
    std::vector<StepRecord> steps;
};

/// `copy` may be a reduced copy of a photo of `photoWidth`. A region that holds none of it stands for all.
[[nodiscard]] FeatureTrace traceFeatures(Backend& backend, const DeviceImage<Rgba8>& copy, int photoWidth,
                                         Vec2d low, Vec2d high, const FeatureOptions& options,
                                         const std::function<void()>& checkpoint);

}  // namespace maquette
