#include <algorithm>

#include "core/base/parallel.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/support/deep_scene.h"
#include "tests/support/test.h"

namespace maquette::synthetic {

class RenderTest : public QObject {
    Q_OBJECT
private slots:
    void distancesAreExact() {
        QCOMPARE(sphere({1, 0, 0}, 2).distance({1, 0, 5}), 3.0);
        QCOMPARE(box({}, {2, 4, 2}, 90).distance({5, 5, 1}), 5.0);
        QCOMPARE(box({}, {2, 4, 2}).distance({0.75, 0, 1}), -0.25);
        QCOMPARE(cylinder({}, 1, 2).distance({0, 4, 6}), 5.0);
        QCOMPARE(cone({}, 1, 0, 1).distance({1, 0, 1}), std::sqrt(0.5));
        QCOMPARE(gable({}, {2, 2, 1}).distance({4, 0, 5}), 5.0);
    }

    void steepRaysEnterCones() {
        QCOMPARE(enter(cone({}, 1, 0, 1), {{0.25, 0, 3}, {0, 0, -1}})->along, 2.25);
        QCOMPARE(enter(cone({}, 1, 0, 1), {{0.25, 0, -3}, {0, 0, 1}})->along, 3.0);
        QCOMPARE(enter(cylinder({}, 1, 1), {{0.25, 0, 3}, {0, 0, -1}})->along, 2.0);
        QVERIFY(!enter(cone({}, 1, 0, 1), {{1.25, 0, 3}, {0, 0, -1}}));
    }

    void depthAndNormalsLieOnTheSurface() {
        const Scene scene = sampleScene();
        const Camera camera = sampleCameras({.count = 1, .width = 160, .height = 120, .k1 = -0.1})[0];
        const Rendering rendering = render(scene, camera);
        int covered = 0, wrongNormals = 0;
        for (int y = 0; y < 120; ++y) {
            for (int x = 0; x < 160; ++x) {
                if (rendering.depth(x, y) == 0) continue;
                const Vec3d ray = homogeneous(camera.lens.unproject({x + 0.5, y + 0.5}));
                const Vec3d point = inverse(camera.cameraFromWorld) * (ray * rendering.depth(x, y));
                QVERIFY(std::abs(scene.distance(point)) < 1e-6);
                const Vec3d lifted = point + rendering.normals(x, y).as<double>() * 1e-5;
                wrongNormals += std::abs(scene.distance(lifted) - 1e-5) > 1e-6 ? 1 : 0;
                ++covered;
            }
        }
        QVERIFY(covered > 160 * 120 / 3);
        QVERIFY(wrongNormals < covered / 200);
        QCOMPARE(renderGeometry(scene, camera).depth.pixels, rendering.depth.pixels);
        const ThreadLimit oneThread(1);
        QVERIFY(render(scene, camera).color.pixels == rendering.color.pixels);
    }

    void deepSceneSpansOneToFifty() {
        std::vector<float> depths =
            renderGeometry(test::deepScene(), test::deepCameras(1, 160, 120)[0]).depth.pixels;
        std::erase(depths, 0.0f);
        QVERIFY(*std::min_element(depths.begin(), depths.end()) < 1.1f);
        QVERIFY(*std::max_element(depths.begin(), depths.end()) > 49);
    }
};
MAQUETTE_TEST(RenderTest)

}  // namespace maquette::synthetic

#include "render_test.moc"
