#include "ui/model/sightings.h"

#include <algorithm>
#include <numeric>

#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/recording.h"

namespace maquette {
namespace {

/// A photo that measured a depth further off than this share saw another surface.
constexpr float kSameSurface = 0.015f;

SeenPoint sorted(SeenPoint point) {
    std::stable_sort(point.sightings.begin(), point.sightings.end(),
                     [](const Sighting& a, const Sighting& b) { return a.errorPx < b.errorPx; });
    return point;
}

/// What a photo found along the ray to a point, and the focal length of its depth map.
struct Measurement {
    float depth = 0, focalPx = 0;
};

SeenPoint compareDepths(const SparseModel& model, const std::vector<int>& photos, Vec3f position,
                        const std::function<Measurement(int photo, Vec3f inCamera)>& measure) {
    SeenPoint seen{position};
    for (const int photo : photos) {
        const Vec3f inCamera = model.photos[photo].cameraFromWorld.as<float>() * position;
        if (!model.photos[photo].placed || inCamera.z <= 0) continue;
        const Lensf lens = model.lensOf(photo).as<float>();
        const Vec2f pixel = lens.project(inCamera);
        if (pixel.x < 0 || pixel.y < 0 || pixel.x >= float(lens.width) || pixel.y >= float(lens.height))
            continue;
        const Measurement measured = measure(photo, inCamera);
        const float share = std::abs(measured.depth - inCamera.z) / inCamera.z;
        if (share < kSameSurface) seen.sightings.push_back({photo, pixel, share * measured.focalPx});
    }
    return sorted(seen);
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
    std::vector<int> photos(model.photos.size());
    std::iota(photos.begin(), photos.end(), 0);
    return compareDepths(model, photos, position, [&](int photo, Vec3f inCamera) -> Measurement {
        control.checkpoint();
        const auto map = workspace.result<StereoMap>("depth", photo);
        if (!map || !map->camera.contains(map->camera.project(inCamera))) return {};
        const Vec2i at = map->camera.project(inCamera).as<int>();
        return {map->depth.pixels.downloadOne(std::size_t(at.y) * map->depth.width + at.x), map->camera.fx};
    });
}

SeenPoint frameSightings(const Workspace& workspace, const SparseModel& model, Vec3f position,
                         JobControl& control) {
    const tracking::Sensor sensor = recordingOf(workspace).sensor;
    return compareDepths(
        model, keyFrames(workspace), position, [&](int frame, Vec3f inCamera) -> Measurement {
            control.checkpoint();
            const Image<std::uint16_t> depth = readDepthImage(workspace.photos()[frame].path);
            const Vec2i at = sensor.depthCamera.project(inCamera).as<int>();
            if (at.x < 0 || at.y < 0 || at.x >= depth.width || at.y >= depth.height) return {};
            return {float(depth(at.x, at.y)) / sensor.unitsPerMetre, sensor.depthCamera.fx};
        });
}

}  // namespace maquette
