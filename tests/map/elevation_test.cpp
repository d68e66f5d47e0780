#include "core/map/elevation.h"

#include <set>
#include <span>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/synthetic/render.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

// A strip of hillside, long enough for two blocks, with a house across their border, a pond and a shadow.
constexpr double kSpacing = 0.1, kLength = 260, kWidth = 40, kHouseHeight = 6;
constexpr Vec2d kHouse{200, 20}, kHalfHouse{9, 5}, kPond{60, 20};

double landAt(Vec2d p) {
    return 0.1 * p.y + 3 * std::sin(p.x / 30);
}

/// How far outside the house, along an axis.
double fromHouse(Vec2d p) {
    return maxOf(std::abs(p.x - kHouse.x) - kHalfHouse.x, std::abs(p.y - kHouse.y) - kHalfHouse.y);
}

double surfaceAt(Vec2d p) {
    return fromHouse(p) < 0 ? landAt(kHouse) + kHouseHeight : landAt(p);
}

DeviceCloud cloudOf(Backend& backend, const std::vector<Vec3f>& positions,
                    const std::vector<Vec3f>& normals) {
    return {{backend, positions},
            {backend, normals},
            {},
            {backend, std::vector(positions.size(), float(kSpacing))}};
}

std::vector<Vec3f> hillside() {
    Random random(5);
    std::vector<Vec3f> points;
    for (int row = 0; row < kWidth / kSpacing; ++row)
        for (int column = 0; column < kLength / kSpacing; ++column) {
            const Vec2d p = Vec2d{column + random.uniform(), row + random.uniform()} * kSpacing;
            const bool isHidden = fromHouse(p) > 0 && fromHouse(p) < 1.2 && p.x > kHouse.x + kHalfHouse.x;
            const double stray = random.below(3000) == 0 ? (random.below(2) == 0 ? 8 : -8) : 0;
            if (!isHidden && norm(p - kPond) > 6)
                points.push_back(Vec3d{p.x, p.y, surfaceAt(p) + 0.04 * random.normal() + stray}.as<float>());
        }
    // Stereo's false matches come in patches, here one far below the pond.
    for (int i = 0; i < 600; ++i)
        points.push_back(
            Vec3d{kPond.x + random.uniform(0, 2.5), kPond.y + random.uniform(0, 2.5), -20}.as<float>());
    return points;
}

struct Models {
    RasterGrid grid;
    Image<float> surface, terrain;
    std::vector<std::uint8_t> classes;
    ContourLines contours;
    std::set<std::string> phases;
};

Models modelsOf(Backend& backend, const std::vector<Vec3f>& points, Watch watch,
                const SparseModel& flight = {}, MapPhotos photos = {}) {
    const DeviceCloud cloud = cloudOf(backend, points, std::vector(points.size(), Vec3f{0, 0, 1}));
    Models models;
    const auto keep = [&](const RasterGrid& grid, Vec2i place, const maps::FieldImage& top,
                          const maps::FieldImage& ground) {
        const Image<float> surface = top.download(), terrain = ground.download();
        if (std::exchange(models.grid, grid).width == 0)
            models.surface = models.terrain = Image<float>(grid.width, grid.height);
        for (int y = 0; y < surface.height; ++y) {
            const Vec2i to = place * kMapBlockSide + Vec2i{0, y};
            std::copy_n(&surface(0, y), surface.width, &models.surface(to.x, to.y));
            std::copy_n(&terrain(0, y), surface.width, &models.terrain(to.x, to.y));
        }
    };
    ElevationSolver solver(backend, cloud, layOutMap({}, sampleOfCloud(backend, cloud), flight, true, {}),
                           true, flight, keep);
    if (photos.get) solver.findTreesIn(flight, std::move(photos));
    while (!solver.finished())
        if (const StepRecord step = solver.step(watch);
            step.snapshot && step.snapshot->find("heights") != nullptr)
            models.phases.insert(step.phase);
    models.classes = maps::classesOf(cloud.positions, solver.layout(), solver.coarseTerrain());
    models.contours = solver.contours();
    return models;
}

/// The largest error over the places that count; infinite if one of them has no height.
template <class Truth, class Counts>
double worstError(const Models& models, const Image<float>& heights, const Truth& truth,
                  const Counts& counts) {
    double worst = 0;
    for (int y = 0; y < heights.height; ++y)
        for (int x = 0; x < heights.width; ++x) {
            const Vec2d p = models.grid.placeOf({x + 0.5, y + 0.5});
            if (p.x < 4 || p.y < 4 || p.x > kLength - 4 || p.y > kWidth - 4 || !counts(p)) continue;
            worst = maxOf(worst, std::isnan(heights(x, y)) ? HUGE_VAL : std::abs(heights(x, y) - truth(p)));
        }
    return worst;
}

// A meadow with a wood and a lake, neither of which is in its cloud.
constexpr Vec2d kMeadow{100, 50}, kWood{27, 25}, kLake{72, 25};
constexpr double kGapRadius = 14, kCrownHeight = 11;

SparseModel flightOverMeadow() {
    SparseModel flight{{synthetic::centredLens(320, 240, 200)}};
    const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    for (int photo = 0; photo < 21; ++photo) {
        const int column = photo % 7, row = photo / 7;
        flight.photos.push_back({true, 0, {down, -(down * Vec3d{8.0 + 14 * column, 11.0 + 14 * row, 40})}});
    }
    return flight;
}

/// Three quarters of the leaves' variance differ from photo to photo, and all of the waves'.
Image<Rgba8> photoOfMeadow(const SparseModel& flight, int view) {
    const Lensd& lens = flight.lensOf(view);
    const Vec3d eye = flight.photos[view].cameraFromWorld.centre();
    Image<Rgba8> photo(lens.width, lens.height);
    for (int y = 0; y < lens.height; ++y)
        for (int x = 0; x < lens.width; ++x) {
            const Vec2d way = Vec2d{x + 0.5 - lens.cx, lens.cy - y - 0.5} / lens.fx,
                        top = Vec2d{eye.x, eye.y} + way * (eye.z - kCrownHeight),
                        foot = Vec2d{eye.x, eye.y} + way * eye.z;
            const auto speckle = [](Vec2d place, int seed) {
                const Vec2i spot = ((place + kMeadow) / 0.5).as<int>();
                return Random(seed, spot.x, spot.y).uniform(-1, 1);
            };
            const double shade = norm(top - kWood) < kGapRadius
                                     ? 0.5 * speckle(top, 1) + 0.87 * speckle(top, 2 + view)
                                     : speckle(foot, norm(foot - kLake) < kGapRadius ? 2 + view : 0);
            photo(x, y) = {60, std::uint8_t(120 + 50 * shade), 40};
        }
    return photo;
}

}  // namespace

class ElevationTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void modelsAHillsideWithAHouse() {
        FETCH_BACKEND();
        const std::vector<Vec3f> points = hillside();
        const Models models = modelsOf(backend, points, Watch::None);
        QCOMPARE_GT(models.grid.width, kMapBlockSide);

        // The strays are gone, the gaps are filled from the ground, and the roof's edge is two cells wide at
        // most.
        const auto isClearOfWalls = [&](Vec2d p) { return std::abs(fromHouse(p)) > 2 * models.grid.cell; };
        QCOMPARE_LT(worstError(models, models.surface, surfaceAt, isClearOfWalls), 0.3);
        const auto nearerLevel = [&](Vec2d p) {
            const Vec2i at = models.grid.cellAt(p).as<int>();
            return models.surface(at.x, at.y) > landAt(p) + kHouseHeight / 2 ? surfaceAt(kHouse) : landAt(p);
        };
        QCOMPARE_LT(worstError(models, models.surface, nearerLevel,
                               [](Vec2d p) { return std::abs(fromHouse(p)) < 1; }),
                    0.3);
        QCOMPARE_LT(worstError(models, models.terrain, landAt, [](Vec2d) { return true; }), 0.2);

        std::size_t wrong = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double rise = points[i].z - landAt({points[i].x, points[i].y});
            wrong += models.classes[i] != (rise > 2    ? maps::kUnclassified
                                           : rise < -2 ? maps::kLowNoise
                                                       : maps::kGround)
                         ? 1
                         : 0;
        }
        QCOMPARE_LT(double(wrong) / double(points.size()), 0.005);

        QCOMPARE(models.contours.interval, 0.5);
        QCOMPARE_GT(models.contours.lines.size(), 15U);
        for (const ContourLine& line : models.contours.lines)
            for (const Vec2d point : line.points) QCOMPARE_LT(std::abs(landAt(point) - line.height), 0.2);
    }

    void givesTheSameBytesWatchedAndOnOneThread() {
        FETCH_BACKEND();
        std::vector<Vec3f> points = hillside();
        std::erase_if(points, [](Vec3f point) { return std::abs(point.x - kHouse.x) > 20; });
        const Models plain = modelsOf(backend, points, Watch::None);
        const ThreadLimit one(1);
        const Models watched = modelsOf(backend, points, Watch::Snapshots);
        QVERIFY(watched.phases ==
                (std::set<std::string>{"outline", "open", "terrain", "surface", "contours"}));
        for (const auto model : {&Models::surface, &Models::terrain})
            QVERIFY(std::ranges::equal(std::as_bytes(std::span((plain.*model).pixels)),
                                       std::as_bytes(std::span((watched.*model).pixels))));
        QVERIFY(plain.classes == watched.classes);
    }

    void findsAWoodThatTheCloudLacksButNoneOnALake() {
        FETCH_BACKEND();
        std::vector<Vec3f> points;
        for (int row = 0; row < kMeadow.y / kSpacing; ++row)
            for (int column = 0; column < kMeadow.x / kSpacing; ++column)
                if (const Vec2d p = Vec2d{column + 0.5, row + 0.5} * kSpacing;
                    minOf(norm(p - kWood), norm(p - kLake)) > kGapRadius)
                    points.push_back({float(p.x), float(p.y), 0});
        const SparseModel flight = flightOverMeadow();
        const Models models = modelsOf(backend, points, Watch::Snapshots, flight,
                                       {[](const std::vector<int>&, double) {},
                                        [&](int view) {
                                            return std::make_shared<const DeviceImage<Rgba8>>(
                                                backend, photoOfMeadow(flight, view));
                                        }});
        QVERIFY(models.phases.contains("trees"));
        const auto isClear = [](Vec2d p) {
            return p.x < kMeadow.x - 4 && std::abs(norm(p - kWood) - kGapRadius) > 1.5;
        };
        const auto surface = [](Vec2d p) { return norm(p - kWood) < kGapRadius ? kCrownHeight : 0; };
        QCOMPARE_LT(worstError(models, models.surface, surface, isClear), 2);
        QCOMPARE_LT(
            worstError(models, models.surface, surface, [](Vec2d p) { return norm(p - kLake) < kGapRadius; }),
            0.1);
        QCOMPARE_LT(worstError(
                        models, models.terrain, [](Vec2d) { return 0.0; }, isClear),
                    0.1);
    }

    void aFewPointsInAGapDrawNoStar() {
        FETCH_BACKEND();
        std::vector<Vec3f> points = hillside();
        std::erase_if(points, [](Vec3f point) { return std::abs(point.x - kPond.x) > 20 || point.z < -10; });
        for (int i = 0; i < 36; ++i) {
            const int column = i % 6, row = i / 6;
            const Vec2d p = kPond + Vec2d{column - 2.5, row - 2.5} * kSpacing;
            points.push_back(Vec3d{p.x, p.y, landAt(p) - 0.6}.as<float>());
        }
        const Models models = modelsOf(backend, points, Watch::None);
        std::vector<double> around;
        for (int step = 0; step < 64; ++step) {
            const Vec2d p = kPond + Vec2d{std::cos(kPi * step / 32), std::sin(kPi * step / 32)} * 2.5;
            const Vec2i at = models.grid.cellAt(p).as<int>();
            around.push_back(models.surface(at.x, at.y) -
                             landAt(models.grid.placeOf({at.x + 0.5, at.y + 0.5})));
        }
        double roughest = 0;
        for (std::size_t i = 2; i < around.size(); ++i)
            roughest = maxOf(roughest, std::abs(around[i] - around[i - 2]));
        QCOMPARE_LT(roughest, 0.04);
    }

    void refusesWhatGivesNoMap() {
        FETCH_BACKEND();
        const std::vector<Vec3f> points = thinned(hillside(), 5000);
        const DeviceCloud underside = cloudOf(backend, points, std::vector(points.size(), Vec3f{0, 0, -1}));
        const CloudSample sample = sampleOfCloud(backend, underside);
        const auto layOut = [&](double size) { return layOutMap({}, sample, {}, true, {.pixelSize = size}); };
        QCOMPARE(test::errorCodeOf([&] { layOut(0.001); }), "bad_setting");
        QCOMPARE(test::errorCodeOf([&] { layOut(1e-300); }), "bad_setting");
        QCOMPARE(test::errorCodeOf([&] { layOut(500); }), "bad_setting");
        QCOMPARE(layOut(0.02).pixels().cell, 0.02);
        QCOMPARE(test::errorCodeOf(
                     [&] { ElevationSolver(backend, underside, layOut(0), true, {}, {}).runToEnd(); }),
                 "no_map");
        QCOMPARE(test::errorCodeOf(
                     [&] { static_cast<void>(layOutMap({}, sampleOfCloud(backend, {}), {}, true, {})); }),
                 "no_map");
    }

    void findsTheLargestWall() {
        const Vec3d normal = normalized(Vec3d{0.6, -0.8, 0}), along{0.8, 0.6, 0};
        CloudSample sample;
        Random random(2);
        for (int i = 0; i < 3000; ++i) {
            const double u = random.uniform(0, 20), v = random.uniform(0, 8), noise = 0.05 * random.normal();
            const int kind = i % 5;  // The wall twice, a shorter one at right angles, and the ground twice.
            const Vec3d own = kind < 2 ? normal : kind == 2 ? along : Vec3d{0, 0, 1};
            sample.positions.push_back((kind < 2    ? along * u + normal * (3 + noise) + Vec3d{0, 0, v}
                                        : kind == 2 ? normal * (u / 2) + Vec3d{0, 0, v}
                                                    : along * u + normal * v)
                                           .as<float>());
            sample.normals.push_back(
                normalized(own + Vec3d{random.normal(), random.normal(), random.normal()} * 0.1).as<float>());
            sample.footprints.push_back(0.03f);
        }
        const Similarity frame = facadeFrame(sample, {0, 0, 1}).value();
        QCOMPARE_LT(norm(frame * (along * 20 + normal * 3 + Vec3d{0, 0, 8}) - Vec3d{20, 8, 0}), 0.05);
        std::ranges::fill(sample.normals, Vec3f{0, 0, 1});
        QVERIFY(!facadeFrame(sample, {0, 0, 1}));
    }

    void tracesAndCutsTheRingsOfACone() {
        const RasterGrid grid{{-20, 20}, 0.5, 80, 80};
        Image<float> cone(80, 80);
        for (int y = 0; y < 80; ++y)
            for (int x = 0; x < 80; ++x)
                cone(x, y) = float(maxOf(0.5, 9.9 - norm(grid.placeOf({x + 0.5, y + 0.5})) / 2));
        const ContourLines rings = traceContours(cone, grid, 2, 0);
        QCOMPARE(rings.lines.size(), 4U);
        for (const auto& [height, points] : rings.lines) {
            QVERIFY(points.front() == points.back());
            QCOMPARE_GT(points[0].x * points[1].y - points[0].y * points[1].x, 0);
            for (const Vec2d point : points) QCOMPARE_LT(std::abs(norm(point) - 2 * (9.9 - height)), 0.02);
        }
        double length = 0;
        for (const auto& [height, points] : cutContours(rings, {{0, 0}, {30, 0}, {30, 30}, {0, 30}}).lines)
            for (std::size_t i = 1; i < points.size(); ++i) length += norm(points[i] - points[i - 1]);
        QCOMPARE_LT(std::abs(length - kPi * (7.9 + 5.9 + 3.9 + 1.9)), 0.1);
        QCOMPARE(test::errorCodeOf([&] { static_cast<void>(traceContours(cone, grid, 1e-6, 0)); }),
                 "bad_setting");
    }
};
MAQUETTE_TEST(ElevationTest)

}  // namespace maquette

#include "elevation_test.moc"
