// From soft, noisy photos of a room with a bare wall to its refined mesh.
#include "core/refine/refine.h"
#include "core/surface/mesh_health.h"
#include "core/surface/surface.h"
#include "tests/stereo/capture.h"
#include "tests/stereo/depth.h"
#include "tests/support/flatness.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr int kPhotos = 7, kMiddle = kPhotos / 2;
constexpr double kWallY = 3, kBeyondY = 4.5;

void blur(Image<Rgba8>& photo) {
    const Image<Rgba8> sharp = photo;
    for (int y = 0; y < photo.height; ++y) {
        for (int x = 0; x < photo.width; ++x) {
            for (std::uint8_t Rgba8::*channel : {&Rgba8::r, &Rgba8::g, &Rgba8::b}) {
                int sum = 4;
                for (int i = 0; i < 9; ++i)
                    sum += sharp.view().clamped(x + i % 3 - 1, y + i / 3 - 1).*channel;
                photo(x, y).*channel = std::uint8_t(sum / 9);
            }
        }
    }
}

/// A bare wall between two mottled pillars and under a frieze. To its right, a doorway leads to another room.
test::Capture photographRoom() {
    const synthetic::Material bare{.color = {0.95f, 0.95f, 0.95f}, .contrast = 0}, mottled{.grain = 0.3f};
    synthetic::Scene scene;
    scene.towardsLight = normalized(Vec3d{0.2, -0.8, 0.55});
    scene.add(synthetic::box({0, 2, -0.1}, {12, 10, 0.1}), {.grain = 0.3f, .contrast = 0.4f});
    const auto addWall = [&](double left, double right, double bottom, double top, const auto& material) {
        scene.add(
            synthetic::box({(left + right) / 2, kWallY + 0.05, bottom}, {right - left, 0.1, top - bottom}),
            material);
    };
    addWall(-4, -1.3, 0, 1.7, mottled);
    addWall(-1.3, 0.2, 0, 1.7, bare);
    addWall(0.2, 0.5, 0, 1.7, mottled);
    addWall(1.3, 4, 0, 1.7, mottled);
    addWall(-4, 4, 1.7, 4, mottled);
    scene.add(synthetic::box({0, kBeyondY + 0.05, 0}, {12, 0.1, 4}),
              {.color = {0.4f, 0.5f, 0.8f}, .grain = 0.4f});
    std::vector<synthetic::Camera> cameras;
    for (int i = 0; i < kPhotos; ++i) {
        const double x = 0.12 * (i - kMiddle);
        cameras.push_back({synthetic::centredLens(280, 210, 220),
                           synthetic::lookAt({x, 0, 1.2 + 0.1 * (i % 3)}, {x / 2, kWallY, 0.7})});
    }
    test::Capture capture(scene, cameras);
    Random random(9);
    for (Image<Rgba8>& photo : capture.photos) {
        for (Rgba8& pixel : photo.pixels) {
            const float noise = 8 * random.normal();
            for (std::uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
                *channel = std::uint8_t(clampTo(float(*channel) + noise, 0.0f, 255.0f));
        }
        blur(photo);
    }
    return capture;
}

}  // namespace

class RoomTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void wallsAreWholeAndFlatAndTheDoorwayStaysOpen() {
        FETCH_BACKEND();
        static const test::Capture capture = photographRoom();
        const auto maps = test::findDepthMaps(backend, capture.model, capture.photos, {});
        std::vector<DepthView> views;
        std::vector<RefinePhoto> photos;
        for (const auto& [map, colors] : maps) {
            views.push_back(map->view());
            photos.push_back(makeRefinePhoto(backend, *colors, map->camera, map->cameraFromWorld));
        }
        const DeviceMesh rough =
            test::meshFromCloud(backend, test::fuseDepthMaps(backend, capture.model, maps), views);
        const Geometry before = download(rough),
                       after = download(test::refineMesh(backend, rough, std::move(photos)));

        const DepthView& view = views[kMiddle];
        const auto between = [&](const Geometry& mesh, Vec3f topLeft, Vec3f bottomRight) {
            const auto pixel = [&](Vec3f point) {
                return view.camera.project(view.cameraFromWorld * point).as<int>();
            };
            return test::flatnessOf(backend, mesh, view.camera, view.cameraFromWorld, pixel(topLeft),
                                    pixel(bottomRight));
        };
        const auto wallOf = [&](const Geometry& mesh) {
            return between(mesh, {-1.15f, 3, 1.5f}, {0.05f, 3, 0.2f});
        };
        const auto floorOf = [&](const Geometry& mesh) {
            return between(mesh, {-0.8f, 2.7f, 0}, {0.7f, 2.1f, 0});
        };
        for (const test::Flatness& plane : {wallOf(after), floorOf(after)}) {
            QCOMPARE_GT(plane.covered, 0.98);
            QCOMPARE_LT(plane.degrees, 2.5);
        }
        QCOMPARE_LT(wallOf(after).degrees + floorOf(after).degrees,
                    wallOf(before).degrees + floorOf(before).degrees);
        QCOMPARE_GT(between(after, {0.75f, 3, 1.4f}, {1.05f, 3, 0.7f}).depth, kBeyondY - 0.3);
        QVERIFY(meshHealth(after).sound());
        QCOMPARE_LE(meshHealth(after).pieces, 3);

        // The middle of the bare wall is in its place, and is marked as filled in. The frieze is measured.
        const auto vertexNear = [&](Vec3f point) {
            return std::ranges::min_element(after.positions, {},
                                            [point](Vec3f p) { return norm(p - point); }) -
                   after.positions.begin();
        };
        QCOMPARE_LT(std::abs(after.positions[vertexNear({-0.55f, 3, 0.85f})].y - kWallY), 0.04);
        QCOMPARE_LT(after.deviations[vertexNear({-0.55f, 3, 0.85f})], 0.0f);
        QCOMPARE_GT(after.deviations[vertexNear({-0.55f, 3, 1.9f})], 0.0f);
    }
};
MAQUETTE_TEST(RoomTest)

}  // namespace maquette

#include "room_test.moc"
