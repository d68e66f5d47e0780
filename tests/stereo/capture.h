#pragma once

#include "core/base/random.h"
#include "core/base/sparse_model.h"
#include "core/synthetic/render.h"

namespace maquette::test {

/// Rendered photos with their true cameras and a few tie points.
struct Capture {
    synthetic::Scene scene;
    SparseModel model;
    std::vector<Image<Rgba8>> photos;

    /// Exposure changes from photo to photo, and there is a grey level or two of noise.
    Capture(synthetic::Scene subject, const std::vector<synthetic::Camera>& cameras)
        : scene(std::move(subject)) {
        for (const synthetic::Camera& camera : cameras) {
            model.photos.push_back({true, int(model.lenses.size()), camera.cameraFromWorld});
            model.lenses.push_back(camera.lens);
            const synthetic::Rendering rendering = synthetic::render(scene, camera);
            addTiePoints(cameras, camera, rendering.depth);
            photos.push_back(exposed(rendering.color, unsigned(photos.size())));
        }
    }

    /// What the photo's depth map should hold, were it taken by `camera`.
    [[nodiscard]] synthetic::Rendering truth(int photo, const Pinhole& camera) const {
        const Lensd lens{.fx = camera.fx,
                         .fy = camera.fy,
                         .cx = camera.cx,
                         .cy = camera.cy,
                         .width = camera.width,
                         .height = camera.height};
        return synthetic::renderGeometry(scene, {lens, model.photos[photo].cameraFromWorld});
    }

private:
    static Image<Rgba8> exposed(Image<Rgba8> image, unsigned seed) {
        Random random(seed);
        const float gain = random.uniform(0.8f, 1.05f);
        for (Rgba8& pixel : image.pixels)
            for (std::uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
                *channel = std::uint8_t(clampTo(*channel * gain + random.uniform(-2, 2), 0.0f, 255.0f));
        return image;
    }

    void addTiePoints(const std::vector<synthetic::Camera>& cameras, const synthetic::Camera& from,
                      const Image<float>& depth) {
        Random random(unsigned(photos.size()), 1);
        for (int attempt = 0; attempt < 40; ++attempt) {
            const int x = random.below(depth.width), y = random.below(depth.height);
            if (depth(x, y) == 0) continue;
            TiePoint& point = model.points.emplace_back();
            point.position = inverse(from.cameraFromWorld) *
                             (homogeneous(from.lens.unproject({x + 0.5, y + 0.5})) * depth(x, y));
            for (std::size_t photo = 0; photo < cameras.size(); ++photo) {
                const Vec3f seen = (cameras[photo].cameraFromWorld * point.position).as<float>();
                const Pinhole pinhole = cameras[photo].pinhole();
                if (seen.z > 0 && pinhole.contains(pinhole.project(seen)))
                    point.track.push_back({.photo = int(photo)});
            }
        }
    }
};

}  // namespace maquette::test
