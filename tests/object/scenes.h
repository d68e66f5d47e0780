#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/synthetic/render.h"

namespace maquette::test {

using synthetic::Camera;

/// It has no symmetry, and lies between z = 0 and `kThingHeight`.
inline constexpr double kThingHeight = 0.12;
inline synthetic::Scene thing() {
    const synthetic::Material skin{{0.9f, 0.7f, 0.45f}, {0.35f, 0.2f, 0.15f}, 0.03f, 1.5f};
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 0, 0}, {0.12, 0.08, 0.06}, 15), skin);
    scene.add(synthetic::sphere({0.02, 0, 0.07}, 0.05), skin);
    scene.add(synthetic::cone({-0.045, -0.01, 0.02}, 0.038, 0.025, 0.07), skin);
    return scene;
}

inline synthetic::Scene table(synthetic::Scene scene = {}, double height = 0) {
    scene.add(synthetic::box({0, 0, height - 0.02}, {1.2, 1.2, 0.02}),
              {{0.6f, 0.65f, 0.6f}, {0.2f, 0.3f, 0.3f}, 0.05f, 1.5f});
    return scene;
}

/// Evenly round the thing, at these elevations in turn.
inline std::vector<Camera> ring(int count, const std::vector<double>& elevationsDegrees, int width,
                                double distance = 0.36) {
    std::vector<Camera> cameras;
    for (int index = 0; index < count; ++index) {
        const double azimuth = 2 * kPi * index / count,
                     elevation = radians(elevationsDegrees[index % elevationsDegrees.size()]);
        const Vec3d target{0.004 * (index % 3), 0.004 * (index % 4), kThingHeight / 2};
        const Vec3d direction{std::cos(azimuth) * std::cos(elevation),
                              std::sin(azimuth) * std::cos(elevation), std::sin(elevation)};
        cameras.push_back({synthetic::centredLens(width, width * 3 / 4, 1.2 * width),
                           synthetic::lookAt(target + direction * (distance + 0.01 * (index % 3)), target)});
    }
    return cameras;
}

/// What perfect stereo would give.
struct Measured {
    std::vector<Vec3f> positions, normals;
    std::vector<float> footprints;
    SparseModel poses;

    void add(const synthetic::Scene& scene, const std::vector<Camera>& cameras,
             const Rigid3d& worldFromScene = {}) {
        for (const Camera& camera : cameras) {
            const synthetic::Rendering shot = synthetic::renderGeometry(scene, camera);
            const Rigid3d cameraFromWorld = camera.cameraFromWorld * inverse(worldFromScene);
            poses.lenses = {camera.lens};
            poses.photos.push_back({true, 0, cameraFromWorld});
            for (int y = 0; y < shot.depth.height; ++y) {
                for (int x = 0; x < shot.depth.width; ++x) {
                    if (shot.depth(x, y) == 0) continue;
                    positions.push_back(inverse(cameraFromWorld).as<float>() *
                                        (camera.pinhole().ray(x, y) * shot.depth(x, y)));
                    normals.push_back(worldFromScene.rotation.as<float>() * shot.normals(x, y));
                    footprints.push_back(shot.depth(x, y) / float(camera.lens.fx));
                }
            }
        }
    }
    [[nodiscard]] DeviceCloud cloud(Backend& backend) const {
        return {{backend, positions},
                {backend, normals},
                {backend, std::vector<Rgba8>(positions.size())},
                {backend, footprints},
                {backend, std::vector<float>(positions.size(), 1)}};
    }
};

}  // namespace maquette::test
