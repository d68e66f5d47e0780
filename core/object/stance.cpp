#include "core/object/stance.h"

#include "core/base/flattest.h"
#include "core/base/statistics.h"
#include "core/object/sketch.h"

namespace maquette::object {
namespace {

/// The direction that is the same in every scan's own frame, if there is just one.
std::optional<Vec3d> turntableAxis(const SparseModel& poses) {
    // Mean squares of how far a unit vector moves: 6° for the axis, and 30° for the directions square to it.
    constexpr double kMostWobble = 0.01, kLeastTurn = 0.25;
    Mat3d mean;
    for (const PhotoPose& scan : poses.photos)
        if (scan.placed) mean = mean + scan.cameraFromWorld.rotation * (1.0 / poses.placedCount());
    const Mat3d scatter = Mat3d::identity() - transposed(mean) * mean;
    const Vec3d axis = flattestDirection(scatter, kRoughlyUp);
    return dot(axis, scatter * axis) < kMostWobble && trace(scatter) > 2 * kLeastTurn ? std::optional(axis)
                                                                                      : std::nullopt;
}

/// The area that the object would stand on.
float baseArea(std::vector<Vec3f> points, Vec3f up) {
    constexpr double kStrayShare = 0.002;
    constexpr float kBaseHeight = 0.05f;
    const auto heightOf = [&](Vec3f point) { return dot(point, up); };
    const float low = quantile(points, kStrayShare, heightOf),
                high = quantile(points, 1 - kStrayShare, heightOf);
    std::erase_if(points, [&](Vec3f point) { return heightOf(point) > low + kBaseHeight * (high - low); });
    return Footprint(points, up).area();
}

}  // namespace

Vec3d upWithoutSupport(const std::vector<Vec3f>& points, const SparseModel& poses,
                       const std::optional<Gaze>& gaze) {
    // Cameras look down on an object. A ring that is lower than this does not tell its two sides apart.
    constexpr double kLeastElevation = radians(5.0);
    constexpr double kNearlyUpright = 0.87;  // The cosine of 30°.
    const std::optional<Vec3d> axis = gaze ? gaze->axis : turntableAxis(poses);
    if (!axis) return {0, 0, 1};
    if (gaze && std::abs(axis->z) > kNearlyUpright) return axis->z > 0 ? *axis : -*axis;
    if (gaze && gaze->elevation > kLeastElevation) return *axis;
    return baseArea(points, axis->as<float>()) >= baseArea(points, -axis->as<float>()) ? *axis : -*axis;
}

}  // namespace maquette::object
