#include "ui/render/orbit_camera.h"

#include <algorithm>
#include "core/base/statistics.h"

namespace maquette {

Vec3f OrbitCamera::pointAt(Vec2f screen, float depth) const {
    return inverse(cameraFromWorld) * (homogeneous(screen * tanHalfHeight) * depth);
}

void OrbitCamera::lookAlong(Vec3f direction, Vec3f up, Vec3f top) {
    const Vec3f focus = pointAt({}, focusDistance), z = normalized(direction);
    const Vec3f x = normalized(cross(z, norm(cross(z, up)) > 1e-3f ? up : top));
    place(focus - z * focusDistance, {{x, cross(z, x), z}});
    tanHalfHeight = kUsualTanHalfHeight;
}

void OrbitCamera::orbit(Vec3f pivot, Vec2f angles, Vec3f up) {
    const Mat3f& rotation = cameraFromWorld.rotation;
    const auto quarter = float(kPi / 2);
    const float pitch = std::atan2(dot(forward(), up), -dot(rotation.rows[1], up));
    const float pitchChange = clampTo(pitch - angles.y, -quarter, quarter) - pitch;
    const Mat3f turn =
        rotationFromAxisAngle(up * -angles.x) * rotationFromAxisAngle(rotation.rows[0] * pitchChange);
    // Going through a quaternion stops rounding errors from piling up.
    place(pivot + turn * (cameraFromWorld.centre() - pivot), orthonormalised(rotation * transposed(turn)));
}

void OrbitCamera::pan(Vec2f screenShift, float depth) {
    cameraFromWorld.translation += Vec3f{screenShift.x, screenShift.y, 0} * (tanHalfHeight * depth);
}

void OrbitCamera::zoom(Vec3f target, float factor) {
    place(target + (cameraFromWorld.centre() - target) / factor, cameraFromWorld.rotation);
    focusDistance = maxOf((cameraFromWorld * target).z, 1e-6f);
}

void OrbitCamera::frame(const std::vector<Vec3f>& points, float aspect) {
    if (points.empty()) return;
    tanHalfHeight = kUsualTanHalfHeight;
    const Mat3f rotation = cameraFromWorld.rotation;
    constexpr float kFilled = 0.86f;  // Of the view; the rest is its margin.
    const Vec2f slope = Vec2f{aspect, 1} * (kFilled * tanHalfHeight);
    // Each side of the view's pyramid slides in until it touches a point; opposite sides then cross.
    constexpr float kFar = 1e30f;
    Vec2f low{kFar, kFar}, high{-kFar, -kFar};
    float meanDepth = 0;
    for (const Vec3f& point : points) {
        const Vec3f p = rotation * point;
        low = lowest(low, Vec2f{p.x, p.y} + slope * p.z);
        high = highest(high, Vec2f{p.x, p.y} - slope * p.z);
        meanDepth += p.z / float(points.size());
    }
    const Vec2f middle = (low + high) / 2;
    float depth = minOf((low.x - high.x) / (2 * slope.x), (low.y - high.y) / (2 * slope.y));
    if (meanDepth - depth < 1e-6f) depth = meanDepth - 1;
    cameraFromWorld.translation = -Vec3f{middle.x, middle.y, depth};
    focusDistance = meanDepth - depth;
}

std::vector<Vec3f> withoutStrays(std::vector<Vec3f> points) {
    constexpr std::size_t kFewestToJudge = 20;
    constexpr double kBulk = 0.9;
    constexpr float kRoom = 1.4f;  // Spares the corners of a model, which lie beyond its bulk.
    if (points.size() < kFewestToJudge) return points;
    const Vec3f centre = medianPoint(points);
    const float reach = kRoom * radiusHolding(points, centre, kBulk);
    std::erase_if(points, [&](Vec3f point) { return norm(point - centre) > reach; });
    return points;
}

}  // namespace maquette
