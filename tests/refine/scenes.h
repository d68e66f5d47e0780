#pragma once

#include <algorithm>

#include "core/base/geometry.h"
#include "core/base/random.h"
#include "core/refine/photo.h"
#include "core/synthetic/render.h"

namespace maquette::test {

inline DeviceMesh upload(Backend& backend, const Geometry& mesh) {
    return {{backend, mesh.positions}, {}, {backend, mesh.colors}, {backend, mesh.faces}};
}

/// A square of side `2 * half` in the plane z = 0, facing up.
inline Geometry sheet(float half, int cells) {
    Geometry mesh;
    for (int y = 0; y <= cells; ++y) {
        for (int x = 0; x <= cells; ++x) {
            mesh.positions.push_back(Vec3i{2 * x - cells, 2 * y - cells, 0}.as<float>() *
                                     (half / float(cells)));
            if (x == cells || y == cells) continue;
            const int i = y * (cells + 1) + x;
            mesh.faces.push_back({i, i + 1, i + cells + 2});
            mesh.faces.push_back({i, i + cells + 2, i + cells + 1});
        }
    }
    return mesh;
}

/// Mottled ground whose top is at z = 0.
inline synthetic::Scene ground(float contrast = 1) {
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 0, -1}, {4, 4, 1}), {.contrast = contrast});
    return scene;
}

/// The width of a pixel of `camerasAbove` at the origin.
inline constexpr float kPixel = 1.0f / 300;

/// Cameras on a ring above the origin, 1 away from it and 20 degrees off the vertical.
inline std::vector<synthetic::Camera> camerasAbove(int count) {
    std::vector<synthetic::Camera> cameras;
    for (int i = 0; i < count; ++i) {
        const double turn = 2 * kPi * i / count, lean = radians(20.0);
        const Vec3d eye{std::sin(lean) * std::cos(turn), std::sin(lean) * std::sin(turn), std::cos(lean)};
        cameras.push_back({synthetic::centredLens(213, 187, 300), synthetic::lookAt(eye, {})});
    }
    return cameras;
}

struct Shot {
    synthetic::Camera camera;
    Image<Rgba8> color;
};

/// Each with an exposure of its own, and some noise.
inline std::vector<Shot> shoot(const synthetic::Scene& scene, const std::vector<synthetic::Camera>& cameras) {
    std::vector<Shot> shots;
    Random random(3);
    for (const synthetic::Camera& camera : cameras) {
        shots.push_back({camera, synthetic::render(scene, camera).color});
        const float gain = random.uniform(0.7f, 1.1f);
        for (Rgba8& pixel : shots.back().color.pixels) {
            const auto grey = std::uint8_t(clampTo(luma(pixel) * gain + random.normal(), 0.0f, 255.0f));
            pixel = {grey, grey, grey, 255};
        }
    }
    return shots;
}

inline std::vector<RefinePhoto> photosOf(Backend& backend, const std::vector<Shot>& shots) {
    std::vector<RefinePhoto> photos;
    photos.reserve(shots.size());
    for (const auto& [camera, color] : shots)
        photos.push_back(makeRefinePhoto(backend, {backend, color}, camera.pinhole(),
                                         camera.cameraFromWorld.as<float>(), int(photos.size())));
    return photos;
}

inline bool allFaceUp(const Geometry& mesh) {
    return std::ranges::all_of(mesh.faces, [&](Vec3i face) {
        return cross(mesh.positions[face.y] - mesh.positions[face.x],
                     mesh.positions[face.z] - mesh.positions[face.x])
                   .z > 0;
    });
}

}  // namespace maquette::test
