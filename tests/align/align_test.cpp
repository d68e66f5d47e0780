#include <algorithm>

#include "core/align/merge.h"
#include "core/align/pairs.h"
#include "core/base/parallel.h"
#include "tests/align/scenes.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::TrueScan;

Alignment aligned(Backend& backend, const std::vector<TrueScan>& scans, const AlignOptions& options = {},
                  const std::vector<AlignStart>& starts = {}) {
    AlignSolver solver(backend, test::pointsOf(scans), options, starts);
    solver.runToEnd();
    return solver.alignment();
}

DeviceCloud merged(Backend& backend, const std::vector<TrueScan>& scans, Alignment& alignment,
                   const MergeOptions& options = {}) {
    AlignSolver solver(backend, test::pointsOf(scans));
    solver.runToEnd();
    alignment = solver.alignment();
    MergeSolver merger(
        backend, alignment,
        [&](int scan) {
            return MergeSolver::Input{align::pointsOf(scans[scan].geometry),
                                      std::make_shared<DeviceCloud>(solver.sampleOf(scan))};
        },
        options);
    merger.runToEnd();
    return merger.cloud();
}

/// The share of the merged cloud's normals that point out of the solid. `distance` takes the true world.
template <class Distance>
double outwardShare(Backend& backend, const std::vector<TrueScan>& scans, const Distance& distance) {
    Alignment alignment;
    const Geometry cloud = download(merged(backend, scans, alignment));
    const Rigid3d trueFromWorld = scans[0].worldFromFile * inverse(alignment.scans[0].worldFromFile());
    double outward = 0;
    for (std::size_t i = 0; i < cloud.positions.size(); ++i) {
        const Vec3d point = trueFromWorld * cloud.positions[i].as<double>(),
                    step = trueFromWorld.rotation * cloud.normals[i].as<double>() * 0.001;
        outward += distance(point + step) > distance(point - step) ? 1 : 0;
    }
    return outward / double(cloud.positions.size());
}

}  // namespace

class AlignTest : public QObject {
    Q_OBJECT
    const std::vector<TrueScan> three_ = test::sampleScans(3), two_{three_[0], three_[1]};

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void findsNeighboursExactly() {
        Random random(3);
        for (const int count : {1, 15, 16, 17, 1000}) {
            std::vector<Vec3f> points(count);
            for (Vec3f& p : points) p = {random.normal(), std::pow(random.uniform(), 8.0f), 0};
            const align::PointTree tree(points);
            for (int trial = 0; trial < 50; ++trial) {
                const Vec3f query{random.normal(), random.normal(), random.normal()};
                const Vec3f nearest =
                    std::ranges::min(points, {}, [&](Vec3f p) { return squaredNorm(p - query); });
                QCOMPARE(norm(points[tree.order[tree.view().nearest(query)]] - query), norm(nearest - query));
                QCOMPARE(tree.view().nearest(query, 0.99f * norm(nearest - query)), -1);
            }
        }
    }

    void alignsScansInAnyPoseOrderAndUnit() {
        FETCH_BACKEND();
        for (const auto& [unit, metric] :
             {std::pair{1000.0, IcpMetric::Generalised}, {0.01, IcpMetric::PointToPlane}}) {
            const std::vector<TrueScan> scans = test::scrambled(three_, int(unit), unit);
            const Alignment alignment = aligned(backend, scans, {.metric = metric, .seed = int(unit)});
            QCOMPARE_LT(test::worstShift(scans, alignment) / unit, 0.0003);
            QCOMPARE(alignment.overlaps.size(), 3U);
            for (const ScanOverlap& pair : alignment.overlaps) {
                QCOMPARE_GT(pair.overlap, 0.3f);
                QCOMPARE_LT(pair.residual / unit, 0.001);
                QCOMPARE(pair.unconstrained, 0);
            }
        }
    }

    void keepsSurveyCoordinatesAndIgnoresStrays() {
        FETCH_BACKEND();
        std::vector<TrueScan> scans = two_;
        Random random(1);
        for (auto& [geometry, worldFromFile] : scans) {
            geometry.origin = {665187.0 + 100 * double(random.uniform()), 5648349, 241};
            worldFromFile = worldFromFile * Rigid3d{.translation = -geometry.origin};
            for (int i = 0; i < 500; ++i)
                geometry.positions.push_back(Vec3f{random.normal(), random.normal(), 3 + random.normal()} *
                                             0.3f);
        }
        const Alignment alignment = aligned(backend, scans);
        QCOMPARE_LT(test::worstShift(scans, alignment), 0.0004);
        QCOMPARE_LT(norm(alignment.scans[1].worldFromScan.translation), 2.0);
        QCOMPARE_LT(norm(alignment.origin + alignment.scans[0].worldFromFile().translation), 1e-6);
    }

    void leavesOutWhatFitsNowhere() {
        FETCH_BACKEND();
        Random random(2);
        std::vector<TrueScan> scans = two_;
        scans.push_back({test::waves(0.5f)});
        scans.push_back({test::sheet(0.4f, [](float, float) { return 0.0f; })});
        scans.push_back({test::sheet(0.4f, [&](float, float) { return random.uniform(-1, 1); })});
        scans.push_back({{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}});
        const Alignment alignment = aligned(backend, scans);
        QCOMPARE_LT(test::worstShift(two_, alignment), 0.0004);
        for (const int scan : {2, 3, 4}) QVERIFY(alignment.scans[scan].fate == ScanFate::FitsNowhere);
        QVERIFY(alignment.scans[5].fate == ScanFate::TooFewPoints);
        QCOMPARE(test::errorCodeOf([&] { static_cast<void>(aligned(backend, {scans[5]})); }),
                 std::string("too_few_points"));
    }

    void joinsTheTwoFacesOfAThinObject() {
        FETCH_BACKEND();
        const std::vector<TrueScan> scans = test::leafScans(10);
        QCOMPARE_LT(test::worstShift(scans, aligned(backend, scans)), 0.001);
    }

    void findsTheNeighboursOfManyScansWithFewSearches() {
        FETCH_BACKEND();
        const std::vector<TrueScan> scans = test::scrambled(test::stripScans(24, 1), 1, 1);
        AlignSolver solver(backend, test::pointsOf(scans));
        int searches = 0;
        for (float progress = 0; !solver.finished();) {
            const StepRecord step = solver.step(Watch::None);
            searches += step.phase == "search" ? 1 : 0;
            QCOMPARE_GE(step.progress, progress);
            progress = step.progress;
        }
        QCOMPARE_LT(test::worstShift(scans, solver.alignment()), 0.01);  // The strip is 25 long.
        QCOMPARE_LE(searches, 3 * 24);                                   // Of 276 pairs.
    }

    void givesEachOfManyScansAFewPartners() {
        FETCH_BACKEND();
        const std::vector<TrueScan> scans = test::sampleScans(24, 96);
        const Alignment alignment = aligned(backend, scans);
        QCOMPARE_LT(test::worstShift(scans, alignment), 0.0003);
        QCOMPARE_LE(alignment.overlaps.size(), 9 * scans.size());  // All 276 pairs overlap.
        const auto closesTheRing = [](const ScanOverlap& pair) { return pair.second - pair.first >= 21; };
        QVERIFY(std::ranges::any_of(alignment.overlaps, closesTheRing));
    }

    void closesInFromAGivenStart() {
        FETCH_BACKEND();
        const std::vector<TrueScan> scans = test::scrambled(two_, 5, 1);
        QVERIFY(aligned(backend, scans, {.guesses = 0}).scans[1].fate == ScanFate::FitsNowhere);
        const Rigid3d slip{rotationFromAxisAngle(Vec3d{0.05, -0.1, 0.15}), {0.02, -0.02, 0.01}};
        const Rigid3d rough = inverse(scans[1].worldFromFile) * slip * scans[0].worldFromFile;
        QCOMPARE_LT(test::worstShift(scans, aligned(backend, scans, {.guesses = 0}, {{0, 1, rough}})),
                    0.0004);
    }

    void saysWhenScansCanSlide() {
        FETCH_BACKEND();
        const Alignment alignment =
            aligned(backend, {{test::sheet(1, [](float, float) { return 0.0f; })},
                              {test::sheet(0.9f, [](float, float) { return 0.02f; })}});
        QCOMPARE(alignment.overlaps.at(0).unconstrained, 3);
        QCOMPARE_LT(norm(alignment.scans[1].worldFromFile().translation - Vec3d{0, 0, -0.009}), 0.001);
    }

    void givesTheSameBytesHoweverItRuns() {
        FETCH_BACKEND();
        const Alignment plain = aligned(backend, two_);
        const ThreadLimit one(1);
        AlignSolver solver(backend, test::pointsOf(two_));
        QStringList pictured;
        while (!solver.finished()) {
            const StepRecord step = solver.step(Watch::Snapshots);
            if (!step.snapshot) continue;
            pictured << QString::fromStdString(step.phase);
            const auto fates = step.snapshot->find("fates")->download<icp::PairFate>();
            QCOMPARE(std::ssize(fates), step.snapshot->find("source")->count());
            QCOMPARE_GT(3 * std::ranges::count(fates, icp::PairFate::Inlier), std::ssize(fates));
        }
        QVERIFY(pictured.contains("icp") && pictured.contains("joint"));
        QVERIFY(std::memcmp(&plain.scans[1].worldFromScan, &solver.alignment().scans[1].worldFromScan,
                            sizeof(Rigid3d)) == 0);
    }

    void turnsNormalsOutOfAnObject() {
        FETCH_BACKEND();
        const synthetic::Scene scene = synthetic::sampleScene();
        QCOMPARE_GT(
            outwardShare(backend, test::scrambled(two_, 7, 1), [&](Vec3d p) { return scene.distance(p); }),
            0.96);
    }

    void turnsNormalsIntoARoom() {
        FETCH_BACKEND();
        const Vec3f half{3, 2, 1.3f}, sensor{1, -0.5f, 0.2f};
        Random random(4);
        TrueScan room;
        for (int i = 0; i < 15'000; ++i) {
            const Vec3f ray = normalized(Vec3f{random.normal(), random.normal(), random.normal()});
            float range = HUGE_VALF;
            for (int axis = 0; axis < 3; ++axis)
                range = minOf(range, (std::copysign(half[axis], ray[axis]) - sensor[axis]) / ray[axis]);
            room.geometry.positions.push_back(sensor + ray * range);
        }
        const auto depth = [&](Vec3d p) {
            return std::min({half.x - std::abs(p.x), half.y - std::abs(p.y), half.z - std::abs(p.z)});
        };
        QCOMPARE_GT(outwardShare(backend, test::scrambled({room}, 1, 1), depth), 0.98);
    }

    void turnsNormalsOutOfAClosedCloud() {
        FETCH_BACKEND();
        Random random(5);
        TrueScan ring;
        for (int i = 0; i < 15'000; ++i) {
            const float a = random.uniform(0, 2 * kPi), b = random.uniform(0, 2 * kPi),
                        r = 1 + 0.4f * std::cos(b);
            ring.geometry.positions.push_back({r * std::cos(a), r * std::sin(a), 0.4f * std::sin(b)});
        }
        QCOMPARE_GT(
            outwardShare(backend, {ring}, [](Vec3d p) { return std::hypot(std::hypot(p.x, p.y) - 1, p.z); }),
            0.99);
    }

    void thinsTheCloudToItsBound() {
        FETCH_BACKEND();
        Alignment alignment;
        const int count = merged(backend, {three_[0]}, alignment, {.maxPoints = 3000}).positions.count();
        QVERIFY(count > 1500 && count <= 3000);
    }

    void takesPointsFromLargeFacesAndDropsNoReturns() {
        Geometry mesh{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .faces = {{0, 2, 1}}};
        mesh.positions.insert(mesh.positions.end(), 500, Vec3f{0, 0, -2});
        const align::ScanPoints scan = align::pointsOf(mesh);
        QCOMPARE_GT(scan.positions.size(), 10'000U);
        QVERIFY(std::ranges::all_of(scan.normals, [](Vec3f n) { return n.z < -0.999f; }));
        QCOMPARE_LT(norm(scan.middle + scan.viewpoint.value().as<double>() - Vec3d{0, 0, -2}), 1e-6);
    }

    void alignsRealSweeps() {
        FETCH_BACKEND();
        const std::string truth = test::dataPath("scans/lidar/truth.txt");
        if (truth.empty()) QSKIP("No MAQUETTE_TEST_DATA");
        const std::vector<TrueScan> scans = test::scrambled(test::readScans(truth), 1, 1);
        QCOMPARE_LT(test::worstShift(scans, aligned(backend, scans)), 0.010);
    }
};

MAQUETTE_TEST(AlignTest)

}  // namespace maquette

#include "align_test.moc"
