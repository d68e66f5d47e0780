#pragma once

#include "core/base/keypoint.h"
#include "core/icp/depth_pyramid.h"

namespace maquette::tracking {

/// A picture for a camera without colour: the surface, lit from above and to the side.
struct ShadeShape {
    icp::LevelView level;
    ImageView<float> grey;

    MAQUETTE_HD void operator()(int x, int y) const {
        grey(x, y) = 128 + 127 * dot(level(x, y).normal, Vec3f{0.5f, -0.7f, -0.5f});
    }
};

/// The point that each keypoint shows, with a z of 0 where its depth is unknown.
struct LiftKeypoints {
    icp::LevelView level;
    Span<const Keypoint> keypoints;
    Span<Vec3f> points;

    MAQUETTE_HD void operator()(int i) const {
        const Vec2f at = keypoints[i].position;
        points[i] =
            level.camera.ray(at) * (level.camera.contains(at) ? level(int(at.x), int(at.y)).depth : 0);
    }
};

struct MakeThumbnail {
    static constexpr int kSide = 16;
    icp::LevelView level;
    Span<float> depths;

    MAQUETTE_HD void operator()(int x, int y) const {
        depths[y * kSide + x] = level((2 * x + 1) * level.camera.width / (2 * kSide),
                                      (2 * y + 1) * level.camera.height / (2 * kSide))
                                    .depth;
    }
};

}  // namespace maquette::tracking
