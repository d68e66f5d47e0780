#pragma once

#include <QRectF>

#include "core/base/image.h"
#include "core/features/options.h"
#include "core/pipeline/photos.h"
#include "core/pipeline/timeline.h"

namespace maquette {

class JobControl;

/// Every step of the search for keypoints in one photo, or in a region of it.
struct KeypointTrace {
    std::string photoHash;
    QRectF area;  ///< What was searched, in the photo's pixels.
    StageSteps steps;
};

/// Keeps the last photo in the back end's memory, so that another threshold costs only the search.
class KeypointTracer {
public:
    explicit KeypointTracer(Backend& backend) : backend_(backend) {}

    /// An empty region is the whole photo.
    [[nodiscard]] KeypointTrace trace(const Photo& photo, const QRectF& region, const FeatureOptions& options,
                                      JobControl& control);

private:
    Backend& backend_;
    std::string loaded_;
    DeviceImage<Rgba8> image_;
    double enlargement_ = 1;
};

}  // namespace maquette
