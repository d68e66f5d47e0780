#include "core/surface/surface.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/surface/bricks.h"
#include "core/surface/field.h"
#include "core/surface/fit.h"
#include "core/surface/mesh_health.h"
#include "core/surface/trim.h"
#include "tests/support/deep_scene.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"
#include "tests/surface/captures.h"

namespace maquette {
namespace {

using test::HostCloud;

/// A spiral over the unit sphere; `footprintAt` thins it out.
HostCloud ball(const std::function<float(Vec3f)>& footprintAt = [](Vec3f) { return 0.02f; }) {
    constexpr int kCount = 125'000;
    HostCloud cloud;
    Random random(1);
    for (int i = 0; i < kCount; ++i) {
        const double z = 1 - (2 * i + 1.0) / kCount, radius = std::sqrt(1 - z * z),
                     angle = 2.399963229728653 * i;
        const Vec3f point = Vec3d{radius * std::cos(angle), radius * std::sin(angle), z}.as<float>();
        const float footprint = footprintAt(point);
        if (footprint > 0 && random.uniform() < square(0.0125f / footprint))
            cloud.add(point, point, footprint);
    }
    return cloud;
}

Geometry meshOf(Backend& backend, const HostCloud& cloud, const std::vector<DepthView>& views = {},
                const SurfaceOptions& options = {}) {
    return download(test::meshFromCloud(backend, cloud.upload(backend), views, options));
}

float largest(const Geometry& mesh, const std::function<float(Vec3f)>& measure) {
    float result = -HUGE_VALF;
    for (const Vec3f position : mesh.positions) result = std::max(result, measure(position));
    return result;
}

float offBall(const Geometry& mesh) {
    return largest(mesh, [](Vec3f p) { return std::abs(norm(p) - 1); });
}

float gapTo(const Geometry& mesh, Vec3f point) {
    return -largest(mesh, [point](Vec3f p) { return -norm(p - point); });
}

/// Cameras above the plane z = 0, looking at the origin from about 2 away.
std::vector<synthetic::Camera> overhead(int count) {
    std::vector<synthetic::Camera> cameras;
    for (int i = 0; i < count; ++i) {
        const double angle = 2 * kPi * i / count;
        cameras.push_back({synthetic::centredLens(200, 150, 200),
                           synthetic::lookAt({1.2 * std::cos(angle), 1.2 * std::sin(angle), 1.6}, {})});
    }
    return cameras;
}

synthetic::Scene table() {
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 0, -0.001}, {1.4, 1.4, 0.001}));
    return scene;
}

}  // namespace

class SurfaceTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void ballIsClosedAndFacesOutward() {
        FETCH_BACKEND();
        const Geometry mesh = meshOf(backend, ball());
        const MeshHealth health = meshHealth(mesh);
        QVERIFY(health.sound());
        QCOMPARE(health.borderEdges + health.unusedVertices, 0);
        QCOMPARE(mesh.faces.size(), 2 * mesh.positions.size() - 4);
        QCOMPARE_LT(std::abs(health.volume / (4 * kPi / 3) - 1), 0.003);
        QCOMPARE_LT(offBall(mesh), 0.003f);
        for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
            QCOMPARE_GT(dot(mesh.normals[i], mesh.positions[i]), 0.98f);
            QVERIFY(mesh.colors[i] == (Rgba8{200, 100, 50}));
        }
    }

    void tilesLeaveNoSeams() {
        FETCH_BACKEND();
        const DeviceCloud cloud =
            ball([](Vec3f p) { return 0.0125f * std::pow(2.7f, 1 + p.x); }).upload(backend);
        const auto distancesWith = [&](int tileBricks) {
            surface::Volume volume = buildVolume(backend, surface::sortSamples(backend, cloud, {}, {}));
            for (int level = volume.levelCount() - 1; level >= 0; --level)
                solveLevel(backend, volume, level, tileBricks);
            return volume.distances.download();
        };
        constexpr int kSmallTile = 37;
        const std::vector<float> whole = distancesWith(1 << 20);
        QCOMPARE_GT(int(whole.size()), 20 * kSmallTile * surface::kBrickCells);
        QVERIFY(distancesWith(kSmallTile) == whole);
    }

    void levelsMeetWithoutCracks() {
        FETCH_BACKEND();
        const auto footprint = [](Vec3f p) { return 0.0125f * std::pow(2.7f, 1 + p.x); };
        const Geometry mesh = meshOf(backend, ball(footprint));
        const MeshHealth health = meshHealth(mesh);
        QVERIFY(health.sound());
        QCOMPARE(health.borderEdges, 0);
        const auto fine =
            std::count_if(mesh.positions.begin(), mesh.positions.end(), [](Vec3f p) { return p.x < 0; });
        QCOMPARE_GT(double(fine), 0.75 * double(mesh.positions.size()));
    }

    void closesSmallHolesWithTheirCurvature() {
        FETCH_BACKEND();
        const Geometry mesh = meshOf(backend, ball([](Vec3f p) { return p.z > 0.93f ? 0 : 0.02f; }));
        QCOMPARE(meshHealth(mesh).borderEdges, 0);
        QCOMPARE_LT(offBall(mesh), 0.015f);  // A flat lid would be 0.07 off.
    }

    void closesADomeButNoBubble() {
        FETCH_BACKEND();
        const Geometry sphere = meshOf(backend, ball([](Vec3f) { return 0.05f; }));
        const surface::Contour contour{{backend, sphere.positions}, {}, {backend, sphere.faces}};
        const auto keepsAllIfMeasuredBelow = [&](float height) {
            std::vector<surface::Evidence> evidence;
            for (const Vec3f p : sphere.positions)
                evidence.push_back(
                    {.normal = p,
                     .grain = 0.1f,
                     .standing = p.z < height ? surface::Standing::Measured : surface::Standing::Unseen});
            const surface::Testimony testimony{
                {backend, evidence}, {backend, std::vector<Vec2f>(evidence.size())}, 0.1f};
            return surface::trimContour(backend, contour, testimony, {.maxHoleCells = 1000}).faces.size() ==
                   sphere.faces.size();
        };
        QVERIFY(keepsAllIfMeasuredBelow(0.3f));
        QVERIFY(!keepsAllIfMeasuredBelow(-0.7f));
    }

    void inventsNothingWhereNothingWasSeen() {
        FETCH_BACKEND();
        const Geometry mesh = meshOf(backend, ball([](Vec3f p) { return p.z > 0 ? 0 : 0.02f; }));
        QVERIFY(meshHealth(mesh).sound());
        QCOMPARE_LT(largest(mesh, [](Vec3f p) { return p.z; }), 0.06f);
        QCOMPARE_LT(std::abs(meshHealth(mesh).area / (2 * kPi) - 1), 0.05);
    }

    void fillsBareSurfaceOnlyIfItWasSeen() {
        FETCH_BACKEND();
        const test::Capture capture =
            test::capture(backend, table(), overhead(4),
                          {.noiseFootprints = 0.3f, .isBare = [](Vec3f p) { return norm(p) < 0.45f; }});
        const Geometry seen = meshOf(backend, capture.cloud, capture.views());
        QCOMPARE_LT(gapTo(seen, {}), 0.1f);
        QCOMPARE_LT(largest(seen, [](Vec3f p) { return norm(p) < 0.5f ? std::abs(p.z) : 0; }), 0.006f);
        QCOMPARE_GT(gapTo(meshOf(backend, capture.cloud), {}), 0.3f);
    }

    void keepsAnOpeningThatWasSeenThrough() {
        FETCH_BACKEND();
        synthetic::Scene scene;
        scene.add(synthetic::box({0, 0, -0.5}, {2, 2, 0.001}));
        for (const double turn : {0, 90})
            for (const double side : {-0.35, 0.35})
                scene.add(
                    synthetic::box({turn == 0 ? 0 : side, turn == 0 ? side : 0, 0}, {1.1, 0.4, 0.001}, turn));
        const test::Capture capture = test::capture(backend, scene, overhead(6));
        QCOMPARE_GT(gapTo(meshOf(backend, capture.cloud, capture.views()), {}), 0.1f);
    }

    void freeSpaceRejectsAFloater() {
        FETCH_BACKEND();
        test::Capture capture = test::capture(backend, table(), overhead(4), {.outlierShare = 0.02f});
        for (int i = 0; i < 900; ++i)
            capture.cloud.add(Vec3i{i % 30, i / 30, 40}.as<float>() * 0.01f, {0, 0, 1}, 0.01f);
        const auto height = [](Vec3f p) { return std::abs(p.z); };
        QCOMPARE_GT(largest(meshOf(backend, capture.cloud), height), 0.35f);
        QCOMPARE_LT(largest(meshOf(backend, capture.cloud, capture.views()), height), 0.04f);
    }

    void keepsOnlyTheDetailThatExceedsTheNoise() {
        FETCH_BACKEND();
        constexpr float kFootprint = 0.01f, kStep = 0.15f;
        HostCloud host;
        Random random(4);
        for (int i = 0; i < 150 * 150; ++i) {  // Ripples as high as the deviation, and a step far higher.
            const Vec2i pixel{i % 150 - 75, i / 150 - 75};
            const Vec2f at = pixel.as<float>() * kFootprint;
            const float ripple =
                kFootprint * (std::sin(60 * at.x) * std::sin(50 * at.y) + 0.3f * random.normal());
            host.add({at.x, at.y, ripple + (at.x > 0.3f ? kStep : 0)}, {0, 0, 1}, kFootprint);
        }
        const auto meshWith = [&](float deviation) {
            DeviceCloud cloud = host.upload(backend);
            cloud.deviations = {backend, std::vector<float>(host.positions.size(), deviation)};
            return download(test::meshFromCloud(backend, cloud, {}));
        };
        const auto steepestRipple = [](const Geometry& mesh) {
            float steepest = 0;
            for (std::size_t i = 0; i < mesh.positions.size(); ++i)
                if (norm(mesh.positions[i] + Vec3f{0.25f, 0, 0}) < 0.3f)
                    steepest = maxOf(steepest, degrees(std::acos(minOf(mesh.normals[i].z, 1.0f))));
            return steepest;
        };
        const Geometry sure = meshWith(0.1f * kFootprint), unsure = meshWith(kFootprint);
        QCOMPARE_GT(steepestRipple(sure), 12.0f);
        QCOMPARE_LT(steepestRipple(unsure), 4.0f);
        QCOMPARE_LT(gapTo(unsure, {0.36f, 0, kStep}), 2.5f * kFootprint);
        QCOMPARE_LT(std::abs(median(unsure.deviations) / kFootprint - 1), 0.01f);
    }

    void noisyNormalsRaiseNoPimples() {
        FETCH_BACKEND();
        constexpr float kFootprint = 0.01f;
        HostCloud host;
        for (int i = 0; i < 150 * 150; ++i) {  // The samples of one window share their errors.
            const Vec2i pixel{i % 150, i / 150};
            Random window(5, unsigned(pixel.x / 5), unsigned(pixel.y / 5));
            const Vec3f normal = normalized(Vec3f{0.6f * window.normal(), 0.6f * window.normal(), 1});
            const Vec3f place{float(pixel.x - 75), float(pixel.y - 75), window.normal()};
            host.add(place * kFootprint, normal, kFootprint);
        }
        DeviceCloud cloud = host.upload(backend);
        cloud.deviations = {backend, std::vector<float>(host.positions.size(), 1.3f * kFootprint)};
        const Geometry mesh = download(test::meshFromCloud(backend, cloud, {}));
        std::vector<float> tilts;
        for (std::size_t i = 0; i < mesh.positions.size(); ++i)
            if (norm(mesh.positions[i]) < 0.6f)
                tilts.push_back(degrees(std::acos(minOf(mesh.normals[i].z, 1.0f))));
        QCOMPARE_LT(quantile(tilts, 0.95, [](float tilt) { return tilt; }), 3.0f);
    }

    void dropsWhatCamerasSeeOnlyFromBehind() {
        FETCH_BACKEND();
        // Nothing is measured behind the sheet, so no depth map sees through it.
        test::Capture capture =
            test::capture(backend, table(), overhead(4), {.isBare = [](Vec3f p) { return norm(p) < 0.5f; }});
        for (int i = 0; i < 30 * 30; ++i)
            capture.cloud.add(Vec3i{i % 30 - 15, i / 30 - 15, 20}.as<float>() * 0.01f, {0, 0, -1}, 0.01f);
        const auto height = [](Vec3f p) { return p.z; };
        QCOMPARE_GT(largest(meshOf(backend, capture.cloud), height), 0.19f);
        QCOMPARE_LT(largest(meshOf(backend, capture.cloud, capture.views()), height), 0.1f);
    }

    void theAuditFindsAMeshOutOfPlace() {
        FETCH_BACKEND();
        const test::Capture capture = test::capture(backend, table(), overhead(4));
        DeviceMesh mesh = test::meshFromCloud(backend, capture.cloud.upload(backend), capture.views());
        const std::vector<Vec3f> positions = mesh.positions.download();
        const auto failedWhenMoved = [&](Vec3f shift) {
            std::vector<Vec3f> moved = positions;
            for (Vec3f& position : moved) position += shift;
            mesh.positions.upload(moved);
            std::string names;
            for (const Finding& finding : findingsOf(surfaceFitOf(backend, mesh, capture.views()), false))
                names += finding.passed ? "" : finding.name;
            return names;
        };
        QCOMPARE(failedWhenMoved({}), "");
        QCOMPARE(failedWhenMoved({0, 0, 0.2f}), "surface_misfit");
        QCOMPARE(failedWhenMoved({1.3f, 0, 0}), "surface_coverage");
    }

    void keepsAThinPost() {
        FETCH_BACKEND();
        synthetic::Scene scene = table();
        scene.add(synthetic::cylinder({}, 0.016, 0.5));  // Less than two cells wide.
        const test::Capture capture = test::capture(backend, scene, overhead(8), {.noiseFootprints = 0.2f});
        const Geometry mesh = meshOf(backend, capture.cloud, capture.views());
        for (int i = 1; i < 10; ++i) QCOMPARE_LT(gapTo(mesh, {0, 0, 0.05f * float(i)}), 0.025f);
        QCOMPARE_LT(
            largest(mesh, [&](Vec3f p) { return p.z > 0.03f ? float(scene.distance(p.as<double>())) : 0; }),
            0.012f);
    }

    void keepsNearDetailInADeepScene() {
        FETCH_BACKEND();
        const synthetic::Scene scene = test::deepScene();
        const test::Capture capture =
            test::capture(backend, scene, test::deepCameras(4, 400, 300), {.noiseFootprints = 0.2f});
        const Geometry mesh = meshOf(backend, capture.cloud, capture.views());
        QVERIFY(meshHealth(mesh).sound());
        QCOMPARE_LT(gapTo(mesh, {0, 1.2f, 0.055f}), 0.006f);  // The top of a pebble 0.07 wide.
        QCOMPARE_LT(gapTo(mesh, {0, 50, 4}), 0.3f);
        const auto errorPx = [&](Vec3f p) {
            return std::abs(scene.distance(p.as<double>())) * 400 / norm(p);
        };
        const auto wrong = std::count_if(mesh.positions.begin(), mesh.positions.end(),
                                         [&](Vec3f p) { return errorPx(p) > 1; });
        QCOMPARE_LT(double(wrong), 0.03 * double(mesh.positions.size()));
        // The clear lane up the middle crosses several levels, and has a border only where it is cut out.
        SurfaceOptions options;
        options.crop = CropBox{{}, {-0.2f, 1.6f, -1}, {0.2f, 8, 1}};
        const Geometry lane = meshOf(backend, capture.cloud, capture.views(), options);
        const MeshHealth health = meshHealth(lane);
        QCOMPARE(health.pieces, 1);
        QCOMPARE(2 * int(lane.positions.size()) - int(lane.faces.size()) - health.borderEdges, 2);  // A disc.
    }

    void noiseGivesAManifold() {
        FETCH_BACKEND();
        HostCloud cloud;
        Random random(3);
        for (int i = 0; i < 40'000; ++i) {
            const Vec3f p{random.uniform(), random.uniform(), random.uniform()};
            cloud.add(p, normalized(Vec3f{random.normal(), random.normal(), random.normal()}),
                      0.02f + 0.1f * p.x);
        }
        QVERIFY(meshHealth(meshOf(backend, cloud)).sound());
    }

    void obeysTheCropBoxAndTheCellBound() {
        FETCH_BACKEND();
        SurfaceOptions options;
        options.crop = CropBox{{rotationFromAxisAngle(Vec3f{0, 0, 0.7f}), {}}, {0.2f, -2, -2}, {2, 2, 2}};
        const Geometry cap = meshOf(backend, ball(), {}, options);
        QCOMPARE_LT(largest(cap, [&](Vec3f p) { return 0.2f - (options.crop->boxFromWorld * p).x; }), 0.002f);
        QCOMPARE_LT(std::abs(meshHealth(cap).area / (2 * kPi * 0.8) - 1), 0.05);
        const Geometry coarse = meshOf(backend, ball(), {}, {.maxCells = 1000});
        QCOMPARE_LT(coarse.faces.size(), 2500U);
        QCOMPARE(meshHealth(coarse).borderEdges, 0);
    }

    void survivesBadSamples() {
        FETCH_BACKEND();
        HostCloud cloud;
        QCOMPARE(test::errorCodeOf([&] { meshOf(backend, cloud); }), "no_surface");
        cloud.add({}, {0, 0, 1}, 0.1f);
        QCOMPARE(test::errorCodeOf([&] { meshOf(backend, cloud); }), "no_surface");
        cloud = ball();
        cloud.add({NAN, 0, 0}, {0, 0, 1}, 0.02f);
        cloud.add({1e12f, 0, 0}, {0, 0, 1}, 0.02f);
        cloud.add({1e6f, 0, 0}, {0, 0, 1}, 0.02f);
        cloud.add({1, 0, 0}, {}, 0.02f);
        cloud.add({1, 0, 0}, {1, 0, 0}, 0);
        cloud.add({1, 0, 0}, {1, 0, 0}, 1e20f);
        QCOMPARE_LT(offBall(meshOf(backend, cloud)), 0.003f);
    }

    void watchingAndThreadsChangeNoByte() {
        FETCH_BACKEND();
        const test::Capture capture =
            test::capture(backend, synthetic::sampleScene(), synthetic::sampleCameras({4, 240, 180}),
                          {.noiseFootprints = 0.5f, .outlierShare = 0.01f});
        const Geometry plain = meshOf(backend, capture.cloud, capture.views());
        const DeviceCloud cloud = capture.cloud.upload(backend);
        const ThreadLimit oneThread(1);
        SurfaceSolver solver(backend, cloud, capture.views());
        std::vector<int> levelFaces;
        for (float progress = 0; !solver.finished();) {
            const StepRecord record = solver.step(Watch::Snapshots);
            QCOMPARE_GE(record.progress, std::exchange(progress, record.progress) - 1e-6f);
            if (record.phase == "solve_level") levelFaces.push_back(record.snapshot->find("faces")->count());
        }
        QCOMPARE_GT(levelFaces.back(), 4 * levelFaces[levelFaces.size() / 2]);
        const Geometry watched = download(solver.takeMesh());
        QVERIFY(watched.positions == plain.positions && watched.normals == plain.normals);
        QVERIFY(watched.colors == plain.colors && watched.faces == plain.faces);
    }
};
MAQUETTE_TEST(SurfaceTest)

}  // namespace maquette

#include "surface_test.moc"
