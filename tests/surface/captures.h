#pragma once

#include <functional>

#include "core/base/depth_map.h"
#include "core/base/geometry.h"
#include "core/base/random.h"
#include "core/synthetic/sample_scenes.h"

// Clouds and depth maps with known faults, for the tests and the benchmark of the surface.
namespace maquette::test {

struct HostCloud {
    std::vector<Vec3f> positions, normals;
    std::vector<Rgba8> colors;
    std::vector<float> footprints;

    void add(Vec3f position, Vec3f normal, float footprint, Rgba8 color = {200, 100, 50}) {
        positions.push_back(position);
        normals.push_back(normal);
        colors.push_back(color);
        footprints.push_back(footprint);
    }
    [[nodiscard]] DeviceCloud upload(Backend& backend) const {
        return {{backend, positions},
                {backend, normals},
                {backend, colors},
                {backend, footprints},
                {backend, std::vector<float>(positions.size(), 1)}};
    }
};

struct Flaws {
    float noiseFootprints = 0;
    float outlierShare = 0;
    std::function<bool(Vec3f)> isBare;  ///< Where no depth is measured.
};

struct Capture {
    HostCloud cloud;
    std::vector<DepthMap> maps;

    [[nodiscard]] std::vector<DepthView> views() const {
        std::vector<DepthView> result;
        for (const DepthMap& map : maps) result.push_back(map.view());
        return result;
    }
};

/// Every pixel with a depth becomes a sample.
inline Capture capture(Backend& backend, const synthetic::Scene& scene,
                       const std::vector<synthetic::Camera>& cameras, const Flaws& flaws = {}) {
    Capture result;
    for (const synthetic::Camera& camera : cameras) {
        synthetic::Rendering rendering = synthetic::renderGeometry(scene, camera);
        const Pinhole pinhole = camera.pinhole();
        const Rigid3f cameraFromWorld = camera.cameraFromWorld.as<float>(),
                      worldFromCamera = inverse(cameraFromWorld);
        for (int i = 0; i < pinhole.width * pinhole.height; ++i) {
            float& depth = rendering.depth.pixels[i];
            const Vec3f ray = pinhole.ray(i % pinhole.width, i / pinhole.width);
            if (flaws.isBare && flaws.isBare(worldFromCamera * (ray * depth))) depth = 0;
            if (depth == 0) continue;
            Random random(7, int(result.maps.size()), i);
            depth *= 1 + flaws.noiseFootprints * random.normal() / pinhole.fx;
            if (random.uniform() < flaws.outlierShare) depth *= random.uniform(0.5f, 1.2f);
            const Vec3f wobble =
                Vec3f{random.normal(), random.normal(), random.normal()} * flaws.noiseFootprints;
            result.cloud.add(worldFromCamera * (ray * depth),
                             normalized(rendering.normals.pixels[i] + wobble * 0.2f), depth / pinhole.fx);
        }
        result.maps.push_back({pinhole, cameraFromWorld, {backend, rendering.depth}});
    }
    return result;
}

}  // namespace maquette::test
