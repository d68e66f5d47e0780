#pragma once

#include <functional>

#include "core/base/sparse_model.h"

namespace maquette {

/// A point of the model and the photos that saw it, the smallest error first.
struct SeenPoint {
    struct Sighting {
        int photo = 0;
        Vec2f pixel;
        float errorPx = 0;
    };
    Vec3f position;
    std::vector<Sighting> sightings;
};

/// The tie point nearest to `position`, with its reprojection errors.
[[nodiscard]] SeenPoint nearestTiePoint(const SparseModel& model, Vec3f position);

/// What a photo found along the ray to a point, and the focal length of its depth map; 0 if nothing.
struct MeasuredDepth {
    float depth = 0, focalPx = 0;
    float expected = 0;  ///< The point's own depth, if the map looks another way than the photo.
};

/// The photos whose depths agree with a point. An error is the difference in depth, in pixel widths.
[[nodiscard]] SeenPoint depthSightings(
    const SparseModel& model, Vec3f position,
    const std::function<MeasuredDepth(int photo, Vec3f inCamera)>& measure);

}  // namespace maquette
