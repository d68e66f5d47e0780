#include "core/features/photo_features.h"

#include "core/features/feature_solver.h"

namespace maquette {

void enlargeTo(Features& features, Vec2i photoSize, int copyWidth) {
    const float enlargement = float(photoSize.x) / float(copyWidth);
    for (Keypoint& keypoint : features.keypoints) {
        keypoint.position *= enlargement;
        keypoint.scale *= enlargement;
    }
    features.width = photoSize.x;
    features.height = photoSize.y;
}

FeatureTrace traceFeatures(Backend& backend, const DeviceImage<Rgba8>& copy, int photoWidth, Vec2d low,
                           Vec2d high, const FeatureOptions& options,
                           const std::function<void()>& checkpoint) {
    const double enlargement = double(photoWidth) / copy.width;
    const Vec2i size{copy.width, copy.height};
    const auto inCopy = [&](Vec2d pixel) {
        const Vec2d inside = lowest(highest(pixel / enlargement, Vec2d{}), size.as<double>());
        return Vec2i{int(std::lround(inside.x)), int(std::lround(inside.y))};
    };
    Vec2i first = inCopy(low), end = inCopy(high);
    if (end.x <= first.x || end.y <= first.y) first = {}, end = size;

    FeatureTrace trace{first.as<double>() * enlargement, end.as<double>() * enlargement};
    FeatureSolver solver(backend, copy.view().region(first.x, first.y, end.x - first.x, end.y - first.y),
                         options);
    while (!solver.finished()) {
        checkpoint();
        trace.steps.push_back(solver.step(Watch::Snapshots));
    }
    return trace;
}

}  // namespace maquette
