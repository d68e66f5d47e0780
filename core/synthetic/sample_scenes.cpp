#include "core/synthetic/sample_scenes.h"

#include "core/base/random.h"

namespace maquette::synthetic {
namespace {

constexpr Material kWalnut{{0.5f, 0.34f, 0.22f}, {0.26f, 0.16f, 0.1f}, 0.04f};
constexpr Material kPaving{{0.82f, 0.78f, 0.7f}, {0.46f, 0.44f, 0.42f}, 0.04f, 1, {0.03f, 0.02f}};
constexpr Material kSandstone{{0.93f, 0.8f, 0.58f}, {0.62f, 0.44f, 0.28f}, 0.03f, 1, {0.02f, 0.01f}};
constexpr Material kMarble{{0.94f, 0.92f, 0.87f}, {0.52f, 0.54f, 0.58f}, 0.02f};
constexpr Material kTiles{{0.8f, 0.38f, 0.24f}, {0.42f, 0.2f, 0.15f}, 0.025f, 1, {0.011f, 0.006f}};
constexpr Material kCopper{{0.36f, 0.68f, 0.6f}, {0.14f, 0.34f, 0.36f}, 0.025f};
constexpr Material kOchre{{0.95f, 0.7f, 0.32f}, {0.66f, 0.38f, 0.18f}, 0.03f};
constexpr Material kRose{{0.92f, 0.62f, 0.54f}, {0.6f, 0.32f, 0.3f}, 0.03f};
constexpr Material kBlue{{0.56f, 0.72f, 0.86f}, {0.24f, 0.38f, 0.58f}, 0.03f};
constexpr Material kShutter{{0.2f, 0.3f, 0.38f}, {0.08f, 0.12f, 0.16f}, 0.01f};
constexpr Material kLeaves{{0.42f, 0.6f, 0.26f}, {0.12f, 0.28f, 0.14f}, 0.015f, 1.5f};

Vec3d above(Vec3d point, double height) {
    return point + Vec3d{0, 0, height};
}

Vec3d around(double angleDegrees, double radius) {
    return {radius * std::cos(radians(angleDegrees)), radius * std::sin(radians(angleDegrees)), 0};
}

void addHouse(Scene& scene, Vec3d foot, Vec3d sides, double turnDegrees, const Material& walls) {
    scene.add(box(foot, sides, turnDegrees), walls);
    scene.add(gable(above(foot, sides.z), {sides.x + 0.008, sides.y + 0.012, 0.42 * sides.y}, turnDegrees),
              kTiles);
    // Each of these runs through the house, and stands a little proud of both its long walls.
    for (const double side : {-0.25, 0.25})
        scene.add(box(above(foot + around(turnDegrees, side * sides.x), 0.45 * sides.z),
                      {0.014, sides.y + 0.003, 0.022}, turnDegrees),
                  kShutter);
}

void addRotunda(Scene& scene, Vec3d foot) {
    constexpr int kColumns = 10;
    scene.add(cylinder(foot, 0.108, 0.01), kMarble);
    scene.add(cylinder(above(foot, 0.01), 0.096, 0.01), kMarble);
    scene.add(cylinder(above(foot, 0.02), 0.064, 0.125), kSandstone);
    for (int i = 0; i < kColumns; ++i)
        scene.add(cone(above(foot + around(360.0 * i / kColumns, 0.08), 0.02), 0.009, 0.0075, 0.085),
                  kMarble);
    scene.add(cylinder(above(foot, 0.105), 0.093, 0.014), kMarble);
    scene.add(sphere(above(foot, 0.143), 0.061), kCopper);
    scene.add(cone(above(foot, 0.2), 0.012, 0.003, 0.026), kOchre);
}

void addTower(Scene& scene, Vec3d foot, double turnDegrees) {
    scene.add(box(foot, {0.058, 0.058, 0.18}, turnDegrees), kSandstone);
    scene.add(box(above(foot, 0.18), {0.07, 0.07, 0.01}, turnDegrees), kMarble);
    scene.add(cylinder(above(foot, 0.19), 0.026, 0.03), kRose);
    scene.add(cone(above(foot, 0.22), 0.034, 0.002, 0.06), kTiles);
    for (const double turn : {turnDegrees, turnDegrees + 90})
        scene.add(box(above(foot, 0.135), {0.014, 0.061, 0.03}, turn), kShutter);
}

void addTree(Scene& scene, Vec3d foot, double radius) {
    scene.add(cylinder(foot, 0.25 * radius, radius), kWalnut);
    scene.add(sphere(above(foot, 1.7 * radius), radius), kLeaves);
}

}  // namespace

Scene sampleScene() {
    Scene scene;
    scene.add(cylinder({0, 0, -0.03}, 0.3, 0.024), kWalnut);
    scene.add(cylinder({0, 0, -0.006}, 0.285, 0.006), kPaving);
    addRotunda(scene, {-0.01, 0.01, 0});
    addTower(scene, around(140, 0.19), 20);
    addHouse(scene, around(25, 0.195), {0.12, 0.07, 0.07}, 110, kOchre);
    addHouse(scene, around(85, 0.205), {0.1, 0.065, 0.085}, -5, kBlue);
    addHouse(scene, around(215, 0.2), {0.11, 0.065, 0.06}, 130, kRose);
    addTree(scene, around(-25, 0.22), 0.032);
    addTree(scene, around(175, 0.235), 0.028);
    scene.add(cone(around(255, 0.22), 0.022, 0.004, 0.09), kLeaves);
    const Vec3d well = around(-68, 0.195);
    scene.add(cone(well, 0.032, 0.038, 0.018), kSandstone);
    scene.add(sphere(above(well, 0.03), 0.017), kCopper);
    return scene;
}

std::vector<Camera> sampleCameras(const RingOptions& options) {
    const Lensd lens = centredLens(options.width, options.height, 1.1 * options.width, options.k1);
    const double stepDegrees = minOf(360.0 / options.count, options.maxStepDegrees);
    std::vector<Camera> cameras;
    for (int i = 0; i < options.count; ++i) {
        // Axes that all met in one point at one distance would leave the focal length undetermined.
        Random random(1, i);
        const double azimuth = -75 + i * stepDegrees, range = random.uniform(0.84f, 0.9f);
        const double elevation = radians(33 + 9 * std::sin(radians(4 * i * stepDegrees)));
        const Vec3d target{random.uniform(-0.02f, 0.02f), random.uniform(-0.02f, 0.02f), 0.035};
        const Vec3d eye = above(around(azimuth, range * std::cos(elevation)), range * std::sin(elevation));
        cameras.push_back({lens, lookAt(above(eye, target.z), target)});
    }
    return cameras;
}

}  // namespace maquette::synthetic
