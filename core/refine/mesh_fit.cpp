#include "core/refine/mesh_fit.h"

#include "core/base/statistics.h"
#include "core/raster/raster.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

constexpr int kPhotos = 12, kSide = 320;
/// As a share of what the photo spans at that depth: more than refinement mends, and than a coarse mesh is
/// off.
constexpr float kDepthTolerance = 0.03f;

}  // namespace

MeshFit meshFitOf(Backend& backend, const std::vector<Vec3f>& positions, const std::vector<Vec3i>& faces,
                  const SparseModel& model) {
    std::vector<std::vector<Vec3f>> pointsOf(model.photos.size());
    for (const TiePoint& point : model.points)
        for (const Observation& seen : point.track)
            pointsOf[seen.photo].push_back(point.position.as<float>());
    std::vector<int> photos;
    for (int photo = 0; photo < int(pointsOf.size()); ++photo)
        if (!pointsOf[photo].empty()) photos.push_back(photo);

    const Buffer<Vec3f> devicePositions(backend, positions);
    const Buffer<Vec3i> deviceFaces(backend, faces);
    MeshFit fit;
    for (const int photo : thinned(photos, kPhotos)) {
        const Rigid3f pose = model.photos[photo].cameraFromWorld.as<float>();
        const Pinhole camera = undistortedCamera(model.lensOf(photo), kSide);
        const Image<float> depths =
            rasterise(backend, devicePositions, deviceFaces, camera, pose).depth.depth.download();
        const float tolerance = kDepthTolerance * float(maxOf(camera.width, camera.height)) / camera.fx;
        for (const Vec3f position : pointsOf[photo]) {
            const Vec3f point = pose * position;
            if (!(point.z > 0)) continue;
            const Vec2f pixel = camera.project(point);
            const float depth = camera.contains(pixel) ? depths(int(pixel.x), int(pixel.y)) : 0;
            fit.covered += depth > 0 ? 1 : 0;
            fit.agreeing += depth > 0 && std::abs(depth - point.z) < tolerance * point.z ? 1 : 0;
        }
    }
    return fit;
}

}  // namespace maquette
