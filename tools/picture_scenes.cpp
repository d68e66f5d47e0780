// picture-scenes FOLDER: renders a flight and a room, of which tools/pictures makes the manual's pictures.
#include <fmt/core.h>

#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/synthetic/recording.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette::synthetic {
namespace {

/// The sample's town, at any size and with the underside of its base at `foot`.
void addTown(Scene& scene, float scale, Vec3d foot) {
    constexpr double kBaseHeight = 0.03;
    for (auto [shape, material] : sampleScene().solids) {
        shape.size *= scale;
        shape.shapeFromWorld.translation =
            shape.shapeFromWorld.translation * scale -
            shape.shapeFromWorld.rotation * (foot + Vec3d{0, 0, kBaseHeight * scale});
        material.grain *= scale;
        material.block *= scale;
        scene.add(shape, material);
    }
}

/// Photos straight down on the town between two hills, and their positions.
void writeFlight(const std::filesystem::path& folder) {
    constexpr Vec3d kOnMap{500'100, 5'200'000, 400};
    constexpr double kFocalPx = 560;
    const Material meadow{{0.56f, 0.66f, 0.34f}, {0.3f, 0.4f, 0.16f}, 5};
    Scene scene;
    scene.add(box({0, 0, -1}, {600, 600, 1}), meadow);
    scene.add(sphere({-62, 14, -194}, 200), meadow);
    scene.add(sphere({58, -18, -145}, 150), meadow);
    addTown(scene, 70, {0, 0, -1.6});
    std::string positions = "EPSG:32632\n";
    Random random(1);
    for (int photo = 0; photo < 18; ++photo) {
        const int row = photo / 6, column = photo % 6;
        const Vec3d eye{18.0 * column - 45, 18.0 * row - 18, 80 + random.uniform(-2.0f, 2.0f)};
        const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
        const Mat3d rotation =
            rotationFromAxisAngle(Vec3d{random.normal(), random.normal(), random.normal()} * 0.05) * down;
        const std::string name = fmt::format("{:03}.jpg", photo);
        writeJpeg(folder / name,
                  render(scene, {centredLens(640, 480, kFocalPx), {rotation, -(rotation * eye)}}).color,
                  {.quality = 95, .focalPx = kFocalPx});
        const Vec3d onMap = kOnMap + eye;
        positions += fmt::format("{} {:.2f} {:.2f} {:.2f}\n", name, onMap.x, onMap.y, onMap.z);
    }
    writeFile(folder / "geo.txt", positions);
}

Scene roomScene() {
    const Material boards{{0.76f, 0.58f, 0.38f}, {0.5f, 0.34f, 0.2f}, 0.3f, 1, {0.9f, 0.16f}},
        plaster{{0.95f, 0.92f, 0.85f}, {0.8f, 0.76f, 0.68f}, 0.4f},
        bricks{{0.82f, 0.48f, 0.36f}, {0.5f, 0.28f, 0.22f}, 0.3f, 1, {0.3f, 0.1f}},
        wood{{0.5f, 0.34f, 0.22f}, {0.26f, 0.16f, 0.1f}, 0.2f},
        cloth{{0.36f, 0.52f, 0.7f}, {0.2f, 0.32f, 0.5f}, 0.15f},
        leaves{{0.42f, 0.6f, 0.26f}, {0.12f, 0.28f, 0.14f}, 0.1f, 1.5f};
    Scene scene;
    scene.add(box({0, 0, -0.1}, {8, 8, 0.1}), boards);
    scene.add(box({0, 1.85, 0}, {8, 0.1, 3}), plaster);
    scene.add(box({-1.85, 0, 0}, {0.1, 8, 3}), bricks);
    scene.add(box({0.2, 1.4, 0}, {1.8, 0.8, 0.42}), cloth);  // A sofa, and the picture over it.
    scene.add(box({0.2, 1.7, 0}, {1.8, 0.2, 0.85}), cloth);
    for (const double x : {-0.7, 1.1}) scene.add(box({x, 1.4, 0}, {0.2, 0.82, 0.62}), cloth);
    scene.add(box({0.2, 1.8, 1.05}, {1, 0.08, 0.55}), {{0.95f, 0.7f, 0.32f}, {0.14f, 0.34f, 0.36f}, 0.5f, 2});
    scene.add(box({-1.55, -0.2, 0}, {0.5, 1.4, 0.8}), wood);
    scene.add(cone({-1.35, 1.35, 0}, 0.14, 0.2, 0.4), plaster);
    scene.add(sphere({-1.35, 1.35, 0.7}, 0.35), leaves);
    addTown(scene, 0.8f, {-1.55, -0.2, 0.8});
    scene.add(cylinder({0.1, 0.3, 0}, 0.08, 0.4), wood);
    scene.add(cylinder({0.1, 0.3, 0.4}, 0.4, 0.05), wood);
    return scene;
}

/// A depth camera that is swept along two walls.
void writeRoom(const std::filesystem::path& folder) {
    constexpr int kFrames = 60;
    const Scene scene = roomScene();
    const Lensd lens = centredLens(400, 300, 330);
    for (int frame = 0; frame < kFrames; ++frame) {
        const double along = double(frame) / kFrames, heading = radians(165 - 60 * along);
        const Vec3d eye{0.7 + 0.5 * along, -1.2 + 0.2 * std::sin(6 * along), 1.5};
        const Camera camera{lens, lookAt(eye, eye + Vec3d{std::cos(heading), std::sin(heading), -0.36})};
        const Rendering rendering = render(scene, camera);
        writePng(folder / "depth" / fmt::format("{:06}.png", frame), sensedDepth(rendering, camera, frame));
        writeJpeg(folder / "color" / fmt::format("{:06}.jpg", frame), rendering.color);
    }
    writeFile(folder / "intrinsics.json",
              fmt::format(R"({{"depth_scale": 1000, "intrinsic_matrix": [{}, 0, 0, 0, {}, 0, {}, {}, 1]}})",
                          lens.fx, lens.fy, lens.cx - 0.5, lens.cy - 0.5));
}

}  // namespace
}  // namespace maquette::synthetic

int main(int argc, char** argv) {
    if (argc != 2) {
        fmt::print(stderr, "Usage: picture-scenes FOLDER\n");
        return 2;
    }
    const std::filesystem::path folder = argv[1];
    maquette::synthetic::writeFlight(folder / "flight");
    maquette::synthetic::writeRoom(folder / "room");
}
