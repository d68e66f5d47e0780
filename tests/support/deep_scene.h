#pragma once

#include "core/synthetic/render.h"

namespace maquette::test {

/// An avenue along y, with the ground at z = 0, pebbles close by and a wall at y = 50.
inline synthetic::Scene deepScene() {
    using synthetic::box, synthetic::Material, synthetic::sphere;
    constexpr Material kPaving{{0.82f, 0.78f, 0.7f}, {0.46f, 0.44f, 0.42f}, 0.04f, 1, {0.03f, 0.02f}};
    constexpr Material kSandstone{{0.93f, 0.8f, 0.58f}, {0.62f, 0.44f, 0.28f}, 0.03f, 1, {0.02f, 0.01f}};
    constexpr Material kCopper{{0.36f, 0.68f, 0.6f}, {0.14f, 0.34f, 0.36f}, 0.025f};
    constexpr Material kOchre{{0.95f, 0.7f, 0.32f}, {0.66f, 0.38f, 0.18f}, 0.03f};
    constexpr Material kBlue{{0.56f, 0.72f, 0.86f}, {0.24f, 0.38f, 0.58f}, 0.03f};
    const auto enlarged = [](Material material, float factor) {
        material.grain *= factor;
        material.block *= factor;
        return material;
    };
    synthetic::Scene scene;
    scene.add(box({0, 25, -1}, {40, 54, 1}), enlarged(kPaving, 15));
    scene.add(box({0, 51, 0}, {40, 2, 12}), enlarged(kSandstone, 150));
    for (int i = 0; i < 5; ++i)
        scene.add(sphere({0.15 * (i - 2), 1.2 + 0.1 * (i % 2), 0.02}, 0.035), kCopper);
    for (int i = 0; i < 5; ++i) {
        const double y = 2 << i, side = i % 2 == 0 ? 1 : -1;
        scene.add(box({0.3 * side * y, y, 0}, Vec3d{0.12, 0.12, 0.2} * y, 30),
                  enlarged(kOchre, float(2 * y)));
        scene.add(sphere(Vec3d{-0.3 * side, 1, 0.04} * y, 0.06 * y), enlarged(kBlue, float(2 * y)));
    }
    return scene;
}

/// Cameras side by side that see `deepScene()` at depths from 1 to 50.
inline std::vector<synthetic::Camera> deepCameras(int count, int width, int height) {
    std::vector<synthetic::Camera> cameras;
    for (int i = 0; i < count; ++i) {
        const Vec3d eye{0.12 * (i - (count - 1) / 2.0), 0, 0.6 + 0.06 * (i % 2)};
        cameras.push_back(
            {synthetic::centredLens(width, height, width), synthetic::lookAt(eye, eye + Vec3d{0, 1, -0.2})});
    }
    return cameras;
}

}  // namespace maquette::test
