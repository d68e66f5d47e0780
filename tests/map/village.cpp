#include "tests/map/village.h"

#include <fmt/core.h>

#include "core/base/color.h"
#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/image_file.h"

namespace maquette::test {
namespace {

using synthetic::box, synthetic::cylinder, synthetic::gable, synthetic::sphere;
using synthetic::Camera, synthetic::Material, synthetic::Rendering, synthetic::Solid;

struct Hill {
    Vec2d middle;
    double height = 0, radius = 0;  ///< The latter of the sphere that it is the top of.
};
constexpr Hill kHills[] = {{{-20, 4}, 3.5, 130}, {{25, -14}, 2.2, 110}};

}  // namespace

double Village::House::distanceTo(Vec2d place) const {
    const Vec2d p = place - middle, along{std::cos(radians(turnDegrees)), std::sin(radians(turnDegrees))};
    return maxOf(std::abs(dot(p, along)) - sides.x / 2,
                 std::abs(p.y * along.x - p.x * along.y) - sides.y / 2);
}

double Village::landAt(Vec2d place) {
    double height = 0;
    for (const Hill& hill : kHills)
        height =
            maxOf(height, hill.height - hill.radius +
                              std::sqrt(maxOf(0.0, square(hill.radius) - squaredNorm(place - hill.middle))));
    return height;
}

double Village::surfaceAt(Vec2d place) const {
    constexpr double kAbove = 100;
    double height = 0;
    for (const Solid& solid : scene.solids)
        if (const auto crossing = enter(solid.shape, {{place.x, place.y, kAbove}, {0, 0, -1}}))
            height = maxOf(height, kAbove - crossing->along);
    return height;
}

double Village::targetShare(Rgba8 color) {
    return clampTo((double(color.r) - color.g - 15) / 100, 0.0, 1.0);
}

Village::Village()
    : houses{{{-14, 6}, {12, 8}, 20, 5, 7.5}, {{13, 9}, {10, 9}, 0, 8, 8}, {{19, -11}, {9, 7}, -35, 4, 6}} {
    const Material grass{{0.5f, 0.62f, 0.3f}, {0.3f, 0.36f, 0.14f}, 3},
        leaves{{0.25f, 0.5f, 0.2f}, {0.1f, 0.25f, 0.08f}, 1.5f};
    const Material roof{{0.35f, 0.45f, 0.8f}, {0.15f, 0.2f, 0.5f}, 2},
        wall{{0.9f, 0.35f, 0.6f}, {0.6f, 0.2f, 0.4f}, 2};
    scene.add(box({0, 0, -1}, {400, 400, 1}), grass);
    for (const Hill& hill : kHills)
        scene.add(sphere({hill.middle.x, hill.middle.y, hill.height - hill.radius}, hill.radius), grass);
    for (const auto& [middle, sides, turn, eaves, ridge] : houses) {
        const double top = landAt(middle) + eaves;
        scene.add(box({middle.x, middle.y, 0}, {sides.x, sides.y, top}, turn), wall);
        scene.add(ridge > eaves ? gable({middle.x, middle.y, top}, {sides.x, sides.y, ridge - eaves}, turn)
                                : box({middle.x, middle.y, top}, {sides.x, sides.y, 0.02}, turn),
                  roof);
    }
    for (const Vec2d tree : {Vec2d{-2, -9}, {-20, -12}, {1, 15}, {26, 4}}) {
        scene.add(cylinder({tree.x, tree.y, 0}, 0.3, landAt(tree) + 4), leaves);
        scene.add(sphere({tree.x, tree.y, landAt(tree) + 5}, 2.6), leaves);
    }
    for (const Vec2d place : {Vec2d{-28, -18},
                              {28, -18},
                              {28, 18},
                              {-28, 18},
                              {0, 0},
                              {-10, -16},
                              {9, -5},
                              {21, 13},
                              {-25, -2},
                              {-5, 11}}) {
        targets.push_back({place.x, place.y, landAt(place) + 0.1});
        scene.add(cylinder(targets.back() - Vec3d{0, 0, 0.3}, kTargetRadius, 0.3),
                  {.color = {0.95f, 0.2f, 0.05f}, .contrast = 0});
    }
    Random random(7);
    for (int row = -1; row <= 1; ++row)
        for (int column = -2; column <= 2; ++column) {
            const Vec3d eye{14.0 * column, 15.0 * row, kFlyingHeight + random.uniform(-1.5f, 1.5f)};
            const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
            const Mat3d rotation =
                rotationFromAxisAngle(Vec3d{random.normal(), random.normal(), random.normal()} * 0.05) * down;
            cameras.push_back(
                {synthetic::centredLens(480, 360, kFocalPx, -0.04), {rotation, -(rotation * eye)}});
        }
}

void Village::write(const std::filesystem::path& folder, int controlCount) const {
    std::string list = "EPSG:32632\n";
    for (int number = 0; const Camera& camera : cameras) {
        const std::string name = fmt::format("{:02}.jpg", ++number);
        Rendering rendering = render(scene, camera);
        const float gain = Random(3, number).uniform(0.78f, 1.05f);
        for (Rgba8& pixel : rendering.color.pixels) pixel = toBytes(toFloats(pixel) * gain);
        writeJpeg(folder / name, rendering.color, {.quality = 95, .focalPx = kFocalPx});
        for (int target = 0; target < controlCount; ++target) {
            const Vec2d pixel = camera.lens.project(camera.cameraFromWorld * targets[target]);
            const Vec3d onMap = kOrigin + targets[target];
            if (rendering.color.view().contains(int(pixel.x), int(pixel.y)) &&
                targetShare(rendering.color(int(pixel.x), int(pixel.y))) > 0.5)
                list += fmt::format("{:.3f} {:.3f} {:.3f} {:.2f} {:.2f} {} T{}\n", onMap.x, onMap.y, onMap.z,
                                    pixel.x, pixel.y, name, target);
        }
    }
    if (controlCount > 0) writeFile(folder / "gcp_list.txt", list);
}

}  // namespace maquette::test
