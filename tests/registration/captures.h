#pragma once

#include "core/base/random.h"
#include "core/registration/register_solver.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette::test {

/// A capture in host memory, with its place in the true world.
struct TrueCapture {
    Geometry points;
    std::vector<float> footprints;
    Similarity trueFromCapture;
    bool isMeasured = false;

    void add(Vec3f position, Vec3f normal, float footprint, Rgba8 color = {}) {
        points.positions.push_back(position);
        points.normals.push_back(normal);
        points.colors.push_back(color);
        footprints.push_back(footprint);
    }

    [[nodiscard]] std::shared_ptr<const DeviceCloud> upload(Backend& backend, float weight = 1) const {
        return std::make_shared<DeviceCloud>(DeviceCloud{{backend, points.positions},
                                                         {backend, points.normals},
                                                         {backend, points.colors},
                                                         {backend, footprints},
                                                         {backend, std::vector(footprints.size(), weight)}});
    }
};

/// What `count` of eight cameras around the sample scene's place see of `scene`, from the camera `first` on.
/// A ray is about 5 mm from the next, and its depth is off by a tenth of that.
inline TrueCapture captureOf(const synthetic::Scene& scene, int first, int count) {
    const auto cameras =
        synthetic::sampleCameras({.count = 8, .width = 160, .height = 120, .maxStepDegrees = 45});
    TrueCapture capture;
    Random random(first, count);
    for (int i = first; i < first + count; ++i) {
        const synthetic::Rendering seen = synthetic::renderGeometry(scene, cameras[i]);
        const Pinhole pinhole = cameras[i].pinhole();
        const Rigid3f worldFromCamera = inverse(cameras[i].cameraFromWorld).as<float>();
        for (int y = 0; y < pinhole.height; ++y) {
            for (int x = 0; x < pinhole.width; ++x) {
                const float footprint = seen.depth(x, y) / pinhole.fx;
                if (footprint == 0) continue;
                const float depth = seen.depth(x, y) + 0.1f * footprint * random.normal();
                capture.add(worldFromCamera * (pinhole.ray(x, y) * depth), seen.normals(x, y), footprint);
            }
        }
    }
    return capture;
}

inline synthetic::Scene onAFloor(synthetic::Scene scene) {
    scene.add(synthetic::box({0, 0, -0.13}, {2, 2, 0.1}));
    return scene;
}

/// The capture in a random pose, with all lengths multiplied by `scale`.
inline TrueCapture reframed(TrueCapture capture, int seed, double scale, bool isMeasured) {
    Random random(seed);
    const auto vector = [&] { return Vec3d{random.normal(), random.normal(), random.normal()}; };
    const Similarity newFromOld{scale, rotationFromAxisAngle(vector() * 3.0), vector() * scale};
    for (Vec3f& position : capture.points.positions)
        position = (newFromOld * position.as<double>()).as<float>();
    for (Vec3f& normal : capture.points.normals) normal = newFromOld.rotation.as<float>() * normal;
    for (float& footprint : capture.footprints) footprint *= float(scale);
    capture.trueFromCapture = capture.trueFromCapture * inverse(newFromOld);
    capture.isMeasured = isMeasured;
    return capture;
}

inline std::vector<CaptureSurface> surfacesOf(Backend& backend, const std::vector<TrueCapture>& captures) {
    std::vector<CaptureSurface> surfaces;
    for (const TrueCapture& capture : captures)
        surfaces.push_back({capture.upload(backend), capture.isMeasured});
    return surfaces;
}

/// How far the registration puts the rim of the sample scene from its true place, in metres, when the capture
/// `moved` is seen from the capture `fixed`. Infinite unless both are placed.
inline double misfit(const std::vector<TrueCapture>& captures, const Registration& registration, int fixed,
                     int moved) {
    const CapturePose &first = registration.captures[fixed], &second = registration.captures[moved];
    if (first.fate != CaptureFate::Placed || second.fate != CaptureFate::Placed) return HUGE_VAL;
    const Similarity error = captures[fixed].trueFromCapture * inverse(first.worldFromCapture) *
                             second.worldFromCapture * inverse(captures[moved].trueFromCapture);
    double worst = 0;
    for (const Vec3d point : {Vec3d{0.3, 0, 0}, {-0.3, 0, 0}, {0, 0.3, 0}, {0, -0.3, 0}})
        worst = maxOf(worst, norm(error * point - point));
    return worst;
}

}  // namespace maquette::test
