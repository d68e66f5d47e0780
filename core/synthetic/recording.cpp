#include "core/synthetic/recording.h"

#include "core/base/random.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette::synthetic {

Scene recordingScene() {
    constexpr float kScale = 3;
    Scene scene = sampleScene();
    for (auto& [shape, material] : scene.solids) {
        shape.size *= kScale;
        shape.shapeFromWorld.translation *= kScale;
        material.grain *= kScale;
        material.block *= kScale;
    }
    return scene;
}

Camera recordingCamera(double frame, int width) {
    const double azimuth = radians(-75 + 2.5 * frame), range = 1.55 + 0.1 * std::sin(0.09 * frame);
    const Vec3d eye{range * std::cos(azimuth), range * std::sin(azimuth),
                    1.15 + 0.2 * std::sin(0.07 * frame)};
    const Vec3d target{0.08 * std::sin(0.23 * frame), 0.08 * std::sin(0.17 * frame), 0.12};
    return {centredLens(width, width * 3 / 4, width * 525.0 / 640), lookAt(eye, target)};
}

Image<std::uint16_t> sensedDepth(const Rendering& rendering, const Camera& camera, std::uint32_t seed) {
    constexpr float kLeastFacing = 0.15f, kFarthestM = 8;
    const Pinhole pinhole = camera.pinhole();
    const Mat3f rotation = camera.cameraFromWorld.rotation.as<float>();
    Image<std::uint16_t> sensed(pinhole.width, pinhole.height);
    for (int y = 0; y < sensed.height; ++y) {
        for (int x = 0; x < sensed.width; ++x) {
            const float z = rendering.depth(x, y);
            if (z > kFarthestM ||
                -dot(rotation * rendering.normals(x, y), normalized(pinhole.ray(x, y))) < kLeastFacing)
                continue;
            const float noiseM = (0.0005f + 0.0008f * z * z) * Random(seed, x, y).normal();
            sensed(x, y) = std::uint16_t(std::lround(1000 * maxOf(z + noiseM, 0.0f)));
        }
    }
    return sensed;
}

}  // namespace maquette::synthetic
