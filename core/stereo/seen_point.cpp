#include "core/stereo/seen_point.h"

#include <algorithm>

namespace maquette {
namespace {

/// A photo that measured a depth further off than this share saw another surface.
constexpr float kSameSurface = 0.015f;

SeenPoint sorted(SeenPoint point) {
    std::stable_sort(point.sightings.begin(), point.sightings.end(),
                     [](const auto& a, const auto& b) { return a.errorPx < b.errorPx; });
    return point;
}

}  // namespace

SeenPoint nearestTiePoint(const SparseModel& model, Vec3f position) {
    const auto distance = [&](const TiePoint& point) { return norm(point.position.as<float>() - position); };
    const auto nearest =
        std::min_element(model.points.begin(), model.points.end(),
                         [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
    if (nearest == model.points.end()) return {position};
    SeenPoint seen{nearest->position.as<float>()};
    for (const Observation& observation : nearest->track) {
        const Vec3d inCamera = model.photos[observation.photo].cameraFromWorld * nearest->position;
        const Vec2d residual =
            model.lensOf(observation.photo).residual(inCamera, observation.pixel.as<double>());
        seen.sightings.push_back({observation.photo, observation.pixel, float(norm(residual))});
    }
    return sorted(seen);
}

SeenPoint depthSightings(const SparseModel& model, Vec3f position,
                         const std::function<MeasuredDepth(int photo, Vec3f inCamera)>& measure) {
    SeenPoint seen{position};
    for (int photo = 0; photo < int(model.photos.size()); ++photo) {
        const Vec3f inCamera = model.photos[photo].cameraFromWorld.as<float>() * position;
        if (!model.photos[photo].placed) continue;
        const Lensf lens = model.lensOf(photo).as<float>();
        if (!lens.faces(inCamera)) continue;
        const Vec2f pixel = lens.project(inCamera);
        if (pixel.x < 0 || pixel.y < 0 || pixel.x >= float(lens.width) || pixel.y >= float(lens.height))
            continue;
        const MeasuredDepth measured = measure(photo, inCamera);
        const float expected = measured.expected > 0 ? measured.expected : std::abs(inCamera.z);
        const float share = std::abs(measured.depth - expected) / expected;
        if (share < kSameSurface) seen.sightings.push_back({photo, pixel, share * measured.focalPx});
    }
    return sorted(seen);
}

}  // namespace maquette
