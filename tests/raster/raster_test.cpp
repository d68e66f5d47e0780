#include "core/raster/raster.h"

#include <limits>

#include "core/base/geometry.h"
#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Pinhole kCamera{100, 110, 61, 47, 120, 90};

/// A grid of `cells` squared, with its inner vertices shaken within the plane.
Geometry sheet(Vec3f corner, Vec3f across, Vec3f down, int cells) {
    Geometry mesh;
    Random random(1);
    for (int y = 0; y <= cells; ++y) {
        for (int x = 0; x <= cells; ++x) {
            const float shake = x % cells != 0 && y % cells != 0 ? 0.2f : 0;
            const float u = float(x) + random.uniform(-shake, shake),
                        v = float(y) + random.uniform(-shake, shake);
            mesh.positions.push_back(corner + (across * u + down * v) / float(cells));
            if (x == cells || y == cells) continue;
            const int i = y * (cells + 1) + x;
            mesh.faces.push_back({i, i + cells + 1, i + 1});
            mesh.faces.push_back({i + 1, i + cells + 1, i + cells + 2});
        }
    }
    return mesh;
}

struct Drawing {
    Image<float> depth;
    Image<int> faces;
    Image<Vec3f> weights;
};

Drawing draw(Backend& backend, const Geometry& mesh, const Rigid3f& cameraFromWorld = {}) {
    const Buffer<Vec3f> positions(backend, mesh.positions);
    const Buffer<Vec3i> faces(backend, mesh.faces);
    const MeshImage image = rasterise(backend, positions, faces, kCamera, cameraFromWorld);
    return {image.depth.depth.download(), image.faces.download(),
            barycentricMap(backend, positions, faces, image).download()};
}

class RasterTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void drawsASlantedPlaneWithoutGaps() {
        FETCH_BACKEND();
        const Rigid3f pose{rotationFromAxisAngle(Vec3f{0.1f, 0.3f, 0.2f}), {0.1f, 0, 0.2f}};
        for (const int cells : {1, 9, 150, 700}) {  // From behind the camera to far below a pixel.
            const Geometry mesh = sheet({-9, -9, 2}, {18, 0, 0}, {0, 18, 0}, cells);
            const Drawing drawing = draw(backend, mesh, pose);
            for (int i = 0; i < kCamera.width * kCamera.height; ++i) {
                const Vec3f ray =
                    transposedTimes(pose.rotation, kCamera.ray(i % kCamera.width, i / kCamera.width));
                const float depth = (2 - pose.centre().z) / ray.z;
                QCOMPARE_LT(std::abs(drawing.depth.pixels[i] - depth), 1e-4f);
                const Vec3i face = mesh.faces[drawing.faces.pixels[i]];
                Vec3f point;
                for (int k = 0; k < 3; ++k) point += mesh.positions[face[k]] * drawing.weights.pixels[i][k];
                QCOMPARE_LT(norm(point - (pose.centre() + ray * depth)), 5e-4f);
            }
        }
    }

    void drawsAFloorThatPassesUnderTheCamera() {
        FETCH_BACKEND();
        const Drawing drawing = draw(backend, sheet({-900, 1, -900}, {1800, 0, 0}, {0, 0, 1800}, 1));
        for (int y = 0; y < kCamera.height; ++y) {
            const float slope = kCamera.ray(7, y).y;
            QCOMPARE(drawing.faces(7, y) >= 0, slope > 0);
            QCOMPARE_LT(std::abs(drawing.depth(7, y) * slope - (slope > 0 ? 1.0f : 0.0f)), 1e-4f);
        }
    }

    void keepsTheNearestFaceAndThenTheFirst() {
        FETCH_BACKEND();
        Geometry mesh;
        mesh.positions = {{-1, -1, 5},       {0, 1, 5},    {1, -1, 5},
                          {-0.1f, -0.1f, 2}, {0, 0.1f, 2}, {0.1f, -0.1f, 2}};
        mesh.positions.push_back({std::numeric_limits<float>::quiet_NaN(), 0, 1});
        mesh.faces = {{0, 1, 2}, {0, 1, 2}, {3, 5, 4}, {3, 3, 4}, {6, 3, 4}};
        const Drawing drawing = draw(backend, mesh);
        QCOMPARE(drawing.faces(61, 47), 2);
        QCOMPARE(drawing.faces(61, 32), 0);
        QCOMPARE(drawing.faces(2, 2), -1);
        QCOMPARE(drawing.depth(2, 2), 0.0f);
        QCOMPARE(draw(backend, {}).faces(61, 47), -1);
    }
};
MAQUETTE_TEST(RasterTest)

}  // namespace
}  // namespace maquette

#include "raster_test.moc"
