#include "ui/model/sightings.h"

#include <algorithm>

#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/depth_stage.h"

namespace maquette {
namespace {

/// A photo that measured a depth further off than this share saw another surface.
constexpr float kSameSurface = 0.015f;

SeenPoint sorted(SeenPoint point) {
    std::stable_sort(point.sightings.begin(), point.sightings.end(),
                     [](const Sighting& a, const Sighting& b) { return a.errorPx < b.errorPx; });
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
        const Vec2f projected = model.lensOf(observation.photo).project(inCamera).as<float>();
        seen.sightings.push_back({observation.photo, observation.pixel, norm(projected - observation.pixel)});
    }
    return sorted(seen);
}

SeenPoint depthSightings(const Workspace& workspace, const SparseModel& model, Vec3f position,
                         JobControl& control) {
    SeenPoint seen{position};
    for (int photo = 0; photo < int(model.photos.size()); ++photo) {
        const Vec3f inCamera = model.photos[photo].cameraFromWorld.as<float>() * position;
        if (!model.photos[photo].placed || inCamera.z <= 0) continue;
        const Lensf lens = model.lensOf(photo).as<float>();
        const Vec2f pixel = lens.project(inCamera);
        if (pixel.x < 0 || pixel.y < 0 || pixel.x >= float(lens.width) || pixel.y >= float(lens.height))
            continue;
        control.checkpoint();
        const auto map = workspace.result<StereoMap>("depth", photo);
        if (!map || !map->camera.contains(map->camera.project(inCamera))) continue;
        const Vec2i at = map->camera.project(inCamera).as<int>();
        const float depth = map->depth.pixels.downloadOne(std::size_t(at.y) * map->depth.width + at.x);
        const float share = std::abs(depth - inCamera.z) / inCamera.z;
        if (share < kSameSurface) seen.sightings.push_back({photo, pixel, share * map->camera.fx});
    }
    return sorted(seen);
}

}  // namespace maquette
