#pragma once

#include <filesystem>

#include "core/synthetic/render.h"

namespace maquette::test {

/// Hills with houses, trees and targets, and a flight over them. The scene is in metres from `kOrigin`.
struct Village {
    static constexpr Vec3d kOrigin{500'100, 5'200'000, 400};  // In EPSG:32632.
    static constexpr double kFocalPx = 420, kFlyingHeight = 52, kTargetRadius = 0.55;
    /// Along a side of what at least three photos see, from the middle.
    static constexpr Vec2d kCore{30, 20};

    struct House {
        Vec2d middle, sides;
        double turnDegrees = 0, eaves = 0, ridge = 0;  ///< Above the ground at its middle.

        /// How far a place lies outside its outline, along its axes.
        [[nodiscard]] double distanceTo(Vec2d place) const;
    };

    Village();

    /// The photos, each at an exposure of its own, and gcp_list.txt with the first `controlCount` targets.
    void write(const std::filesystem::path& folder, int controlCount) const;

    [[nodiscard]] static double landAt(Vec2d place);
    [[nodiscard]] double surfaceAt(Vec2d place) const;
    [[nodiscard]] static double groundResolution() { return (kFlyingHeight - 1) / kFocalPx; }

    // Each kind of thing has a hue of its own.
    [[nodiscard]] static bool isRoof(Rgba8 color) { return color.b > color.g && color.b > color.r; }
    [[nodiscard]] static bool isWall(Rgba8 color) {
        return color.r > 1.5 * color.g && color.b > 1.1 * color.g;
    }
    [[nodiscard]] static double targetShare(Rgba8 color);

    synthetic::Scene scene;
    std::vector<House> houses;
    std::vector<Vec3d> targets;
    std::vector<synthetic::Camera> cameras;
};

}  // namespace maquette::test
