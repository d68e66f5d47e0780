#include "core/object/gaze.h"

#include "core/base/directions.h"
#include "core/base/flattest.h"
#include "core/base/lens_forms.h"
#include "core/base/statistics.h"

namespace maquette::object {
namespace {

/// The place nearest to the cameras' axes. Those that look elsewhere count for less and less.
std::optional<Vec3d> focusOf(const std::vector<Rigid3d>& cameras) {
    constexpr int kRounds = 6;
    constexpr double kLooseAim = radians(10.0);  // A camera that misses by this much counts half.
    constexpr double kAllParallel = 1e-6;        // Such axes meet nowhere.
    std::optional<Vec3d> focus;
    for (int round = 0; round < kRounds; ++round) {
        Mat3d normal;
        Vec3d right;
        for (const Rigid3d& camera : cameras) {
            const Vec3d forward = camera.rotation.rows[2];
            const double miss = focus ? norm(normalized(*focus - camera.centre()) - forward) : 0;
            const Mat3d across =
                (Mat3d::identity() - outer(forward, forward)) * (1 / (1 + square(miss / kLooseAim)));
            normal = normal + across;
            right += across * camera.centre();
        }
        if (!(determinant(normal) > kAllParallel * std::pow(trace(normal), 3))) return {};
        focus = inverse(normal) * right;
    }
    return focus;
}

/// The angle about the axis that the directions cover, without their widest gap.
double arcAbout(Vec3d axis, const std::vector<Vec3d>& directions) {
    const Vec3d x = squareTo(axis), y = cross(axis, x);
    std::vector<double> angles;
    for (const Vec3d direction : directions)
        angles.push_back(std::atan2(dot(direction, y), dot(direction, x)));
    std::ranges::sort(angles);
    double gap = angles.front() + 2 * kPi - angles.back();
    for (std::size_t i = 1; i < angles.size(); ++i) gap = maxOf(gap, angles[i] - angles[i - 1]);
    return 2 * kPi - gap;
}

}  // namespace

std::optional<Gaze> Gaze::of(const SparseModel& model) {
    constexpr std::size_t kFewestCameras = 4, kMostEyes = 24;
    // A walk along a front covers less than the arc, and a hand that hovers before it less than the spread.
    constexpr double kLeastArc = radians(135.0), kLeastSpread = 0.4;
    // People frame an object loosely, and take some details; and they keep to a ring's height within 6°.
    constexpr double kLeastAiming = 0.7, kRingThickness = 0.1;

    std::vector<Rigid3d> cameras;
    std::vector<Eye> eyes;
    for (const PhotoPose& photo : model.photos) {
        if (!photo.placed) continue;

        cameras.push_back(photo.cameraFromWorld);
        eyes.push_back({pinholeOf(model.lenses[photo.lens]), photo.cameraFromWorld.as<float>()});
    }
    const std::optional<Vec3d> focus = cameras.size() < kFewestCameras ? std::nullopt : focusOf(cameras);
    if (!focus) return {};
    Gaze gaze;
    gaze.focus = *focus;
    std::vector<Vec3d> directions;
    std::vector<double> radii;
    for (const auto& [frame, cameraFromWorld] : eyes) {
        const Vec3f seen = cameraFromWorld * focus->as<float>();
        if (!(seen.z > 0) || !frame.contains(frame.project(seen))) continue;
        directions.push_back(normalized(cameraFromWorld.centre().as<double>() - *focus));
        radii.push_back(seen.z * minOf(1.0f, 0.5f * float(maxOf(frame.width, frame.height)) / frame.fx));
    }
    if (double(directions.size()) < kLeastAiming * double(cameras.size())) return {};
    gaze.radius = median(radii);
    gaze.eyes_ = thinned(eyes, kMostEyes);

    const double share = 1 / double(directions.size());
    Vec3d mean;
    Mat3d scatter;
    for (const Vec3d direction : directions) mean += direction * share;
    for (const Vec3d direction : directions)
        scatter = scatter + outer(direction - mean, direction - mean) * share;
    Vec3d axis = flattestDirection(scatter, kRoughlyUp);
    if (dot(axis, mean) < 0) axis = -axis;
    if (trace(scatter) < square(kLeastSpread) || arcAbout(axis, directions) < kLeastArc) return {};
    if (dot(axis, scatter * axis) < square(kRingThickness)) gaze.axis = axis;
    gaze.elevation = std::asin(dot(axis, mean));
    for (std::size_t i = 0; i <= directions.size() / 4; ++i) gaze.firstSide += directions[i];
    return gaze;
}

Gaze::Regard Gaze::regardOf(Vec3f point) const {
    // Of the frame's sides: attention has fallen to a third at this distance from the middle.
    constexpr float kReach = 0.22f;
    Regard sum;
    for (const auto& [frame, cameraFromWorld] : eyes_) {
        const Vec3f seen = cameraFromWorld * point;
        if (!(seen.z > 0)) continue;
        const Vec2f pixel = frame.project(seen);
        if (!frame.contains(pixel)) continue;
        const Vec2f offset{pixel.x / float(frame.width) - 0.5f, pixel.y / float(frame.height) - 0.5f};
        sum.inView += 1;
        sum.central += std::exp(-squaredNorm(offset) / square(kReach));
    }
    // A place off the middle passes before and behind it, and so is central in some of the frames.
    return {sum.inView / float(eyes_.size()), square(sum.central / float(eyes_.size()))};
}

}  // namespace maquette::object
