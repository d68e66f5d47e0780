#include "core/registration/combine.h"

#include <algorithm>

#include "core/surface/surface.h"
#include "tests/registration/captures.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Rgba8 kRed{200, 30, 30}, kGrey{128, 128, 128};

/// A level strip from x = `from` to `to`, and from y = 0 to 20.
test::TrueCapture strip(float from, float to, float height, float footprint, Rgba8 color = kRed,
                        float up = 1) {
    test::TrueCapture capture;
    for (int row = 0; float(row) * footprint <= 20; ++row)
        for (int column = 0; from + float(column) * footprint <= to; ++column)
            capture.add({from + float(column) * footprint, float(row) * footprint, height}, {0, 0, up},
                        footprint, color);
    return capture;
}

/// The lowest and the highest of the points between two values of x.
std::pair<float, float> heightsIn(const Geometry& geometry, float from, float to) {
    std::pair<float, float> range{HUGE_VALF, -HUGE_VALF};
    for (const Vec3f point : geometry.positions)
        if (point.x >= from && point.x < to)
            range = {minOf(range.first, point.z), maxOf(range.second, point.z)};
    return range;
}

bool liesAt(const Geometry& geometry, float from, float to, float height) {
    const auto [low, high] = heightsIn(geometry, from, to);
    return std::abs(low - height) < 0.05f && std::abs(high - height) < 0.05f;
}

}  // namespace

class CombineTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void movesACloud() {
        FETCH_BACKEND();
        test::TrueCapture capture;
        capture.add({1, 0, 0}, {0, 1, 0}, 0.5f, kRed);
        const DeviceCloud moved = transformed(*capture.upload(backend, 3),
                                              {2, rotationFromAxisAngle(Vec3d{0, 0, kPi / 2}), {0, 0, 5}});
        QCOMPARE_LT(norm(moved.positions.downloadOne(0) - Vec3f{0, 2, 5}), 1e-6f);
        QCOMPARE_LT(norm(moved.normals.downloadOne(0) - Vec3f{-1, 0, 0}), 1e-6f);
        QCOMPARE(moved.footprints.downloadOne(0), 1.0f);
        QCOMPARE(moved.weights.downloadOne(0), 3.0f);
        QVERIFY(moved.colors.downloadOne(0) == kRed);
    }

    void letsTheFinerCloudDecideWithoutAStep() {
        FETCH_BACKEND();
        // The coarse one has a unit of its own, and counts its weights higher.
        const test::TrueCapture coarse = test::reframed(strip(0, 100, 3, 1), 1, 50, false);
        std::vector<PlacedCloud> clouds{{coarse.upload(backend, 16), coarse.trueFromCapture},
                                        {strip(60, 130, 0, 0.25f).upload(backend)}};
        for (int order = 0; order < 2; ++order, std::swap(clouds[0], clouds[1])) {
            const DeviceCloud cloud = combineClouds(backend, clouds);
            const Geometry points = download(cloud);
            QVERIFY(liesAt(points, 0, 30, 3));
            QVERIFY(liesAt(points, 60, 130, 0));
            for (int x = 0; x < 128; ++x) {
                const auto [low, high] = heightsIn(points, float(x), float(x) + 2.5f);
                QVERIFY(high >= low && high - low < 0.5f);
            }
            const Geometry mesh = download(test::meshFromCloud(backend, cloud, {}));
            QVERIFY(liesAt(mesh, 65, 125, 0));
            QVERIFY(std::ranges::all_of(mesh.normals, [](Vec3f normal) { return normal.z > 0.95f; }));
        }
    }

    void meetsHalfwayBetweenEquals() {
        FETCH_BACKEND();
        const Geometry points = download(combineClouds(
            backend, {{strip(0, 100, 2, 1).upload(backend)}, {strip(60, 160, 0, 1).upload(backend)}}));
        QVERIFY(liesAt(points, 0, 30, 2));
        QVERIFY(liesAt(points, 60, 100, 1));
        QVERIFY(liesAt(points, 130, 160, 0));
    }

    void keepsOtherSurfacesApart() {
        FETCH_BACKEND();
        const test::TrueCapture top = strip(0, 30, 0, 0.5f);
        for (const test::TrueCapture& other : {strip(0, 30, -1, 1, kRed, -1), strip(0, 30, -12, 1)}) {
            const Geometry points =
                download(combineClouds(backend, {{top.upload(backend)}, {other.upload(backend)}}));
            QCOMPARE(std::ranges::count(points.positions, 0.0f, &Vec3f::z), std::ssize(top.footprints));
            QCOMPARE(std::ranges::count(points.positions, other.points.positions[0].z, &Vec3f::z),
                     std::ssize(other.footprints));
        }
    }

    void coloursBarePoints() {
        FETCH_BACKEND();
        const PlacedCloud bare{strip(0, 100, 0, 0.25f, kGrey).upload(backend), {}, false};
        const Geometry points =
            download(combineClouds(backend, {bare, {strip(0, 40, 0.5f, 1).upload(backend)}, bare}));
        QVERIFY(liesAt(points, 0, 100, 0));
        for (std::size_t i = 0; i < points.positions.size(); ++i) {
            if (points.positions[i].x < 45) QVERIFY(points.colors[i] == kRed);
            if (points.positions[i].x > 80) QVERIFY(points.colors[i] == kGrey);
        }
    }

    void passesOverEmptyCloudsAndBrokenPoints() {
        FETCH_BACKEND();
        test::TrueCapture capture = strip(0, 9, 0, 1);
        const std::size_t sound = capture.footprints.size();
        capture.add({NAN, 0, 0}, {0, 0, 1}, 1);
        capture.add({1, 1, 1}, {0, 0, 1}, 0);
        const PlacedCloud empty{std::make_shared<DeviceCloud>()};
        QCOMPARE(combineClouds(backend, {empty, {capture.upload(backend)}, empty}).positions.size(), sound);
        QVERIFY(combineClouds(backend, {}).positions.empty());
    }
};

MAQUETTE_TEST(CombineTest)

}  // namespace maquette

#include "combine_test.moc"
