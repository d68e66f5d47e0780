#include "core/object/finder.h"

#include "core/object/masks.h"
#include "core/object/trimming.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/object/scenes.h"
#include "tests/support/deep_scene.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using synthetic::Camera;
using synthetic::Scene;
using test::Measured, test::errorCodeOf, test::kThingHeight, test::ring, test::table, test::thing;

Measured measured(const Scene& scene, const std::vector<Camera>& cameras = ring(10, {20, 45}, 160),
                  const Rigid3d& frame = {}) {
    Measured all;
    all.add(scene, cameras, frame);
    return all;
}

FoundObject found(Backend& backend, const Measured& all, const ObjectOptions& options = {},
                  bool hasCameras = true) {
    const DeviceCloud cloud = all.cloud(backend);
    ObjectFinder finder(backend, cloud, {}, all.poses,
                        hasCameras ? std::optional(requiredGaze(all.poses)) : std::nullopt, options);
    while (!finder.finished())
        require(finder.step(Watch::Snapshots).snapshot != nullptr, "each step has a snapshot");
    return finder.found();
}

/// Of the points that are kept, the share that is not the thing; and of the thing's, the share that is lost.
std::pair<double, double> faultsOf(Backend& backend, const Measured& all, const FoundObject& object,
                                   const Rigid3d& frame = {}) {
    const Scene truth = thing();
    const auto isThing = [&](Vec3f point) {
        return truth.distance(inverse(frame) * point.as<double>()) < 1e-5;
    };
    const std::vector<Vec3f> kept = objectPartOf(all.cloud(backend), object).positions.download();
    const auto right = double(std::ranges::count_if(kept, isThing));
    return {1 - right / double(kept.size()),
            1 - right / double(std::ranges::count_if(all.positions, isThing))};
}

}  // namespace

class FinderTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void takesOffTheTableAndTheNeighboursInAnyFrame() {
        FETCH_BACKEND();
        Scene scene = table(thing());
        scene.add(synthetic::box({0.02, 0.13, 0}, {0.04, 0.04, 0.05}));
        scene.add(synthetic::cylinder({0.15, 0, 0}, 0.008, 0.12));
        const Rigid3d frame{rotationFromAxisAngle(Vec3d{1, 2, 0.5}), {3, 1, 2}};
        const Measured all = measured(scene, ring(10, {20, 45}, 160), frame);
        for (const bool hasCameras : {true, false}) {
            const FoundObject object = found(backend, all, {}, hasCameras);
            const auto [foreign, lost] = faultsOf(backend, all, object, frame);
            QCOMPARE_LT(foreign, 0.001);
            QCOMPARE_LT(lost, 0.01);
            const Similarity error =
                uprightFrameOf(object) * Similarity{1, frame.rotation, frame.translation};
            QCOMPARE_GT(error.rotation(2, 2), std::cos(radians(0.2)));
            QCOMPARE_LT(std::abs(error.translation.z), 0.0005);
            QCOMPARE_LT(norm(error.translation), 0.015);
        }
    }

    void aMaskHoldsTheObjectButNotWhatHidesIt() {
        FETCH_BACKEND();
        Scene scene = table(thing());
        scene.add(synthetic::cylinder({0.15, 0, 0}, 0.008, 0.15));
        const Measured all = measured(scene);
        const FoundObject object = found(backend, all);
        const Camera camera = ring(10, {20, 45}, 160).front();
        const Image<std::uint8_t> mask =
            object::maskOf(object::cornersOf(object.points), object, camera.lens, camera.cameraFromWorld);
        const Image<float> whole = renderGeometry(scene, camera).depth,
                           alone = renderGeometry(thing(), camera).depth;
        int seen = 0, seenAndShown = 0, hiddenAndShown = 0;
        for (std::size_t pixel = 0; pixel < mask.pixels.size(); ++pixel) {
            const int isShown = mask.pixels[pixel] > 0 ? 1 : 0;
            if (alone.pixels[pixel] == 0) continue;
            whole.pixels[pixel] == alone.pixels[pixel] ? ++seen,
                seenAndShown += isShown                : hiddenAndShown += isShown;
        }
        QCOMPARE(hiddenAndShown, 0);
        QCOMPARE_GT(seenAndShown, 0.75 * seen);
        QCOMPARE_GT(std::ranges::count(mask.pixels, 0), std::ssize(mask.pixels) / 2);
    }

    void takesOffACushion() {
        FETCH_BACKEND();
        Scene scene = thing();
        scene.add(synthetic::sphere({0, 0, -0.7}, 0.7));
        const Measured all = measured(scene);
        const FoundObject object = found(backend, all);
        QCOMPARE_LT(faultsOf(backend, all, object).first, 0.01);
        QCOMPARE_LT(faultsOf(backend, all, object).second, 0.02);
        QCOMPARE_LT(std::abs(uprightFrameOf(object).translation.z), 0.01);
    }

    void keepsItsFootButNotTheRimOfItsSupport() {
        FETCH_BACKEND();
        // Two walls that face along x: the object's, and two cells before it a seat's side, with strays over
        // it.
        constexpr float kCell = 1, kRough = 4, kRimX = 2.5f;
        std::vector<Vec3f> points;
        for (int y = 0; y < 80; ++y) {
            for (int z = 0; z < 120; ++z) points.push_back(Vec3i{0, y, z}.as<float>() / 4);
            for (int z = 0; z < 12; ++z) points.push_back({kRimX, float(y) / 4, float(z) / 4});
        }
        for (int y = 0; y < 20; ++y)
            for (const float x : {1.2f, kRimX}) points.push_back({x, float(y), kRough + 0.5f});
        FoundObject object{.cell = kCell, .supports = {{.tolerance = kRough}}};
        std::ranges::copy_if(points, std::back_inserter(object.points),
                             [](Vec3f at) { return at.x == 0 && at.z > kRough; });
        const std::size_t count = points.size();
        const DeviceCloud cloud{{backend, points},
                                {backend, std::vector(count, Vec3f{1, 0, 0})},
                                {backend, std::vector<Rgba8>(count)},
                                {backend, std::vector(count, kCell / 4)},
                                {backend, std::vector(count, 1.0f)}};
        const std::vector<Vec3f> kept = objectPartOf(cloud, object).positions.download();
        QCOMPARE(std::ranges::count(kept, 0.0f, &Vec3f::x), 80 * 120);
        QCOMPARE(std::ranges::count(kept, kRimX, &Vec3f::x), 0);
    }

    void takesOffBothTablesOfAnObjectTurnedOver() {
        FETCH_BACKEND();
        const Rigid3d turn{rotationFromAxisAngle(Vec3d{kPi, 0, 0}), {0, 0, kThingHeight}};
        Scene turned = thing();
        for (synthetic::Solid& solid : turned.solids)
            solid.shape.shapeFromWorld = solid.shape.shapeFromWorld * turn;
        Measured all = measured(table(thing()));
        all.add(table(turned), ring(10, {20, 45}, 160), turn);
        const FoundObject object = found(backend, all);
        QCOMPARE(object.supports.size(), 2U);
        QCOMPARE_GT(object.up.z, 0.999);
        QCOMPARE_LT(faultsOf(backend, all, object).first, 0.001);
        QCOMPARE_LT(faultsOf(backend, all, object).second, 0.02);
    }

    void withoutASupportItStandsAsItWasCircled() {
        FETCH_BACKEND();
        const Rigid3d frame{rotationFromAxisAngle(Vec3d{0, 1.5, 0}), {}};
        const Measured all = measured(thing(), ring(10, {25}, 160), frame);
        const FoundObject object = found(backend, all);
        QVERIFY(object.supports.empty());
        QCOMPARE_GT(dot(object.up, frame.rotation.column(2)), 0.999);
        QCOMPARE_LT(faultsOf(backend, all, object, frame).second, 0.001);
    }

    void aBaseStaysIfItIsAskedForOrCarriesManyThings() {
        FETCH_BACKEND();
        Scene scene = thing();
        scene.add(synthetic::cylinder({0, 0, -0.02}, 0.12, 0.02));
        const Measured all = measured(scene);
        QCOMPARE(found(backend, all).supports.size(), 1U);
        QVERIFY(found(backend, all, {.support = SupportChoice::Keep}).supports.empty());
        const FoundObject town = found(
            backend, measured(synthetic::sampleScene(), synthetic::sampleCameras({12, 200, 150, 0, 30})));
        QVERIFY(town.supports.empty());
        QCOMPARE_GT(std::ranges::max(town.points, {}, &Vec3f::x).x, 0.28);
    }

    void aSceneWithoutOneObjectIsRefused() {
        FETCH_BACKEND();
        const auto codeOf = [&](const Measured& all, bool hasCameras = true) {
            return errorCodeOf([&] { static_cast<void>(found(backend, all, {}, hasCameras)); });
        };
        QCOMPARE(codeOf(measured(test::deepScene(), test::deepCameras(5, 80, 60))), "no_object");
        QCOMPARE(codeOf(measured(table())), "no_object");
        Scene crowd = table(), fenced = table(thing()), room = table();
        for (const Vec3d foot : {Vec3d{0.06, 0, 0}, {-0.03, 0.052, 0}, {-0.03, -0.052, 0}})
            crowd.add(synthetic::cylinder(foot, 0.025, 0.1));
        QCOMPARE(codeOf(measured(crowd)), "no_object");
        fenced.add(synthetic::box({0, 0, 0}, {1, 0.03, 0.05}));
        QCOMPARE(codeOf(measured(fenced)), "no_object");
        for (const double side : {-0.5, 0.5}) {
            room.add(synthetic::box({side, 0, 0}, {0.02, 1, 0.6}));
            room.add(synthetic::box({0, side, 0}, {1, 0.02, 0.6}));
        }
        QCOMPARE(codeOf(measured(room, ring(10, {5, 10}, 160)), false), "no_object");
    }

    void scrapsGoButASecondPartAndALimbStay() {
        FETCH_BACKEND();
        // The side of each triangle, and its height: a crumb, a stray, the body, a second part and a limb.
        const std::vector<Vec2f> pieces{{0.02f, 0.005f}, {0.1f, 0.2f}, {1, 0}, {0.3f, 2}, {0.1f, -0.05f}};
        std::vector<Vec3f> positions;
        std::vector<Vec3i> faces;
        for (const auto [side, z] : pieces) {
            const int first = int(positions.size());
            faces.push_back({first, first + 1, first + 2});
            positions.insert(positions.end(), {{0, 0, z}, {side, 0, z}, {0, side, z}});
        }
        const DeviceMesh left = withoutScraps({{backend, positions},
                                               {backend, std::vector<Vec3f>(positions.size())},
                                               {backend, std::vector<Rgba8>(positions.size())},
                                               {backend, faces}});
        QVERIFY(left.positions.download() == std::vector(positions.begin() + 6, positions.end()));
    }

    void anApronGoesButAFootAndATopStay() {
        FETCH_BACKEND();
        const std::vector<Vec3f> positions{{0, 0, 0.05f}, {1, 0, 0.05f}, {0, 1, 0.05f}, {0, 0, 0}, {1, 0, 0},
                                           {0, 0, 1},     {0, 0, 1},     {1, 0, 1},     {0, 1, 1}};
        std::vector<Vec3f> normals(9, {0, 0, 1});
        std::fill_n(normals.begin() + 3, 3, Vec3f{0, -1, 0});
        const DeviceMesh left = withoutApron({{backend, positions},
                                              {backend, normals},
                                              {backend, std::vector<Rgba8>(9)},
                                              {backend, std::vector<Vec3i>{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}}},
                                             0.1f);
        QVERIFY(left.positions.download() == std::vector(positions.begin() + 3, positions.end()));
    }

    void aMeshEndsLevelWithTheGround() {
        FETCH_BACKEND();
        const auto strip = [&] {
            return DeviceMesh{
                {backend, std::vector<Vec3f>{{0, 0, 1}, {1, 0, 1}, {0, 0, -1}, {1, 0, -1}, {0, 0, -2}}},
                {backend, std::vector<Vec3f>(5)},
                {backend, std::vector<Rgba8>(5)},
                {backend, std::vector<Vec3i>{{0, 2, 1}, {1, 2, 3}, {2, 4, 3}}},
                {backend, std::vector<float>(5, 1)}};
        };
        QVERIFY(cutAtGround(strip(), false).positions.download() ==
                (std::vector<Vec3f>{{0, 0, 1}, {1, 0, 1}, {0, 0, 0}, {1, 0, 0}}));
        QCOMPARE(cutAtGround(strip(), true).faces.count(), 3);
    }
};
MAQUETTE_TEST(FinderTest)

}  // namespace maquette

#include "finder_test.moc"
