#include "core/raster/face_runs.h"

#include "core/base/launch.h"

namespace maquette {

using raster::kRunFaces;

bool Viewpoint::mayShow(Vec3f low, Vec3f high) const {
    constexpr float kMarginPx = 2;  // For rounding.
    const Vec3f centre = cameraFromWorld * ((low + high) / 2);
    const float radius = norm(high - low) / 2;
    const Vec3f inwards[] = {{0, 0, 1},
                             {camera.fx, 0, camera.cx + kMarginPx},
                             {0, camera.fy, camera.cy + kMarginPx},
                             {-camera.fx, 0, float(camera.width) - camera.cx + kMarginPx},
                             {0, -camera.fy, float(camera.height) - camera.cy + kMarginPx}};
    for (const Vec3f inward : inwards)
        if (dot(inward, centre) < -radius * norm(inward)) return false;
    return true;
}

FaceRuns::FaceRuns(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces)
    : backend_(backend), positions_(positions), faces_(faces) {
    Buffer<raster::RunBounds> bounds(backend, ceilDiv(faces.count(), kRunFaces));
    forEach(backend, bounds.count(), raster::BoundRuns{positions, faces, bounds});
    bounds_ = bounds.download();
}

FaceRuns::Drawing FaceRuns::draw(const Viewpoint& viewpoint) const {
    // A face that is gathered takes about this many times as long to draw.
    constexpr int kGatheringCost = 4;
    const auto& [camera, pose] = viewpoint;
    std::vector<int> runs;
    int count = 0;
    for (int run = 0; run < int(bounds_.size()); ++run) {
        if (!viewpoint.mayShow(bounds_[run].low, bounds_[run].high)) continue;
        runs.push_back(run);
        count += minOf(kRunFaces, faces_.count() - run * kRunFaces);
    }
    if (count > faces_.count() / kGatheringCost)
        return {rasterise(backend_, positions_, faces_, camera, pose), {}, faces_.count()};
    Drawing drawing{.runs = {backend_, runs}, .faceCount = count};
    Buffer<Vec3f> corners(backend_, 3 * std::size_t(count));
    Buffer<Vec3i> gathered(backend_, count);
    forEach(backend_, count, raster::GatherFaces{positions_, faces_, drawing.list(), corners, gathered});
    drawing.image = rasterise(backend_, corners, gathered, camera, pose);
    return drawing;
}

}  // namespace maquette
