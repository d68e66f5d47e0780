#include "core/sfm/sfm_solver.h"

#include <set>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/synthetic/render.h"
#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Capture;
using test::testLens;

SfmResult solveCameras(Backend& backend, SfmInput input, const SfmOptions& options = {}) {
    SfmSolver solver(backend, std::move(input), options);
    solver.runToEnd();
    return solver.takeResult();
}

std::vector<double> numbersOf(const SparseModel& model) {
    std::vector<double> numbers{model.lenses[0].fx, model.lenses[0].k1};
    const auto add = [&](Vec3d v) { numbers.insert(numbers.end(), {v.x, v.y, v.z}); };
    for (const PhotoPose& photo : model.photos) add(photo.cameraFromWorld.centre());
    for (const TiePoint& point : model.points) add(point.position);
    return numbers;
}

std::vector<std::string> codesOf(const SfmResult& result) {
    std::vector<std::string> codes;
    for (const Warning& warning : result.warnings) codes.push_back(warning.code);
    return codes;
}

}  // namespace

class SfmSolverTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void longTracksAreAdjustedInStrands() {
        FETCH_BACKEND();
        Capture capture = test::orbit(70, testLens(1100));
        capture.points.resize(200);
        SfmSolver solver(backend, test::inputOf(capture), {});
        while (!solver.finished()) {
            const StepRecord record = solver.step(Watch::Snapshots);
            if (!record.snapshot) continue;
            QCOMPARE(record.snapshot->find("residuals")->count(), record.snapshot->find("pixels")->count());
            QCOMPARE(record.snapshot->find("points")->count(), record.snapshot->find("colors")->count());
        }
        const SparseModel model = solver.takeResult().model;
        QCOMPARE(model.placedCount(), 70);
        QCOMPARE_GT(model.points.front().track.size(), 32U);
        QCOMPARE_LT(test::cameraError(model, capture), 0.002);
    }

    void aLongSurveyInNoOrderGrowsAtItsFrontier() {
        FETCH_BACKEND();
        Capture capture = test::survey(3, 90, testLens(1000));
        capture.points.resize(capture.points.size() / 6);
        Random random(6);
        for (int i = 1; i < int(capture.shots.size()); ++i)
            std::swap(capture.shots[i], capture.shots[random.below(i + 1)]);
        SfmInput input = test::inputOf(capture);
        input.lenses = {{capture.lenses[0], LensTrust::Calibrated}};
        const SparseModel model = solveCameras(backend, std::move(input)).model;
        QCOMPARE(model.placedCount(), 270);
        QCOMPARE_LT(test::cameraError(model, capture), 0.002);
    }

    void recoversCamerasWithoutAFocalLength_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<double>("focalPx");
        QTest::addColumn<double>("k1");
        QTest::newRow("orbit") << "orbit" << 1100.0 << 0.0;
        QTest::newRow("long lens") << "orbit" << 4000.0 << 0.0;
        QTest::newRow("wide and distorted") << "orbit" << 650.0 << -0.15;
        QTest::newRow("forward") << "walk" << 900.0 << -0.05;
    }
    void recoversCamerasWithoutAFocalLength() {
        FETCH_BACKEND();
        QFETCH(QString, kind);
        QFETCH(double, focalPx);
        QFETCH(double, k1);
        const Lensd lens = testLens(focalPx, k1);
        const Capture capture = kind == "walk" ? test::walk(12, lens) : test::orbit(12, lens, focalPx / 300);
        const SfmResult result = solveCameras(backend, test::inputOf(capture));
        QCOMPARE(result.model.placedCount(), 12);
        QCOMPARE_LT(test::cameraError(result.model, capture), 0.002);
        const Lensd& found = result.model.lenses[0];
        QCOMPARE_LT(std::abs(found.fx / focalPx - 1), 0.02);
        QCOMPARE(found.model, LensModel::SimpleRadial);
        QCOMPARE(found.cx, lens.cx);
        QVERIFY(result.warnings.empty());
    }

    void keepsFlatGroundFlat() {
        FETCH_BACKEND();
        const Capture capture = test::survey(4, 6, testLens(1000, -0.03));
        SfmInput input = test::inputOf(capture);
        input.lenses[0] = {testLens(1010), LensTrust::Exif};
        const SparseModel model = solveCameras(backend, input).model;
        QCOMPARE(model.placedCount(), 24);
        QCOMPARE_LT(test::cameraError(model, capture), 0.004);
        QCOMPARE(model.lenses[0].cx, 600.0);
    }

    void findsAPrincipalPointOffCentre() {
        FETCH_BACKEND();
        Lensd lens = testLens(1000);
        lens.cx += 18, lens.cy -= 11;
        const Capture capture = test::orbit(14, lens, 3);
        const Lensd found = solveCameras(backend, test::inputOf(capture)).model.lenses[0];
        QCOMPARE_LT(std::hypot(found.cx - lens.cx, found.cy - lens.cy), 2.0);
        const SfmResult simple =
            solveCameras(backend, test::inputOf(capture), {.lensDetail = LensDetail::Simple});
        QCOMPARE(simple.model.lenses[0].cx, 600.0);
    }

    void overrulesAWrongExifButNotTheUser() {
        FETCH_BACKEND();
        SfmInput input = test::inputOf(test::orbit(8, testLens(1000)));
        input.lenses[0] = {testLens(2200), LensTrust::Exif};
        const SfmResult result = solveCameras(backend, input);
        QCOMPARE_LT(std::abs(result.model.lenses[0].fx - 1000), 10.0);
        QCOMPARE(codesOf(result), std::vector<std::string>{"focal_mismatch"});
        input.lenses[0] = {testLens(1005), LensTrust::Fixed};
        QCOMPARE(solveCameras(backend, input).model.lenses[0].fx, 1005.0);
    }

    void solvesTwoLenses() {
        FETCH_BACKEND();
        Capture capture = test::orbit(10, testLens(900));
        capture.lenses.push_back(testLens(2100));
        for (const int photo : {2, 5, 6, 9}) capture.shots[photo].lens = 1;
        const SparseModel model = solveCameras(backend, test::inputOf(capture)).model;
        QCOMPARE(model.placedCount(), 10);
        QCOMPARE_LT(std::abs(model.lenses[0].fx - 900), 10.0);
        QCOMPARE_LT(std::abs(model.lenses[1].fx - 2100), 20.0);
    }

    void solvesJustTwoPhotos() {
        FETCH_BACKEND();
        const SparseModel model = solveCameras(backend, test::inputOf(test::orbit(2, testLens(1200)))).model;
        QCOMPARE(model.placedCount(), 2);
        QCOMPARE_GT(model.points.size(), 200U);
    }

    void usesTheLargerOfTwoScenesAndExplainsTheRest() {
        FETCH_BACKEND();
        Capture capture = test::orbit(4, testLens(1100));
        const Capture other = test::orbit(7, testLens(1100));
        const Rigid3d away{.translation = {0, 0, 500}};
        for (const Vec3d& point : test::pointsInBox(400, {}, {1, 1, 1}))
            capture.points.push_back(away * point);
        for (const test::Shot& shot : other.shots)
            capture.shots.push_back({shot.cameraFromWorld * inverse(away)});
        capture.shots.push_back({synthetic::lookAt({0, 50, 0}, {0, 60, 0})});
        const SfmResult result = solveCameras(backend, test::inputOf(capture));
        QCOMPARE(result.model.placedCount(), 7);
        QCOMPARE(result.otherParts.size(), 1U);
        QCOMPARE(result.otherParts[0].placedCount(), 4);
        QCOMPARE(codesOf(result), std::vector<std::string>{"split"});
        QVERIFY(result.reasons[0].find("group of 4 photos") != std::string::npos);
        QVERIFY(result.reasons[4].empty());
        QVERIFY(result.reasons[11].find("blurred") != std::string::npos);
    }

    void tiesAttachAPhotoWithNoMatches() {
        FETCH_BACKEND();
        const Capture capture = test::orbit(7, testLens(1100));
        SfmInput input = test::inputOf(capture);
        std::erase_if(input.pairs, [](const PhotoPair& pair) { return pair.second == 6; });
        const SfmResult without = solveCameras(backend, input);
        QVERIFY(without.reasons[6].find("matches none") != std::string::npos);
        Random random(4);
        for (const Vec3d& point : test::pointsInBox(5, {}, {1, 1, 1})) {
            std::vector<Mark>& tie = input.ties.emplace_back();
            for (const int photo : {2, 4, 6}) {
                const Vec2d pixel = capture.lenses[0].project(capture.shots[photo].cameraFromWorld * point);
                tie.push_back({photo, pixel.as<float>() + Vec2f{random.normal(), random.normal()}});
            }
        }
        const SparseModel model = solveCameras(backend, input).model;
        QCOMPARE(model.placedCount(), 7);
        QCOMPARE_LT(test::cameraError(model, capture), 0.03);
    }

    void refusesPhotosFromOneSpotOrWithNothingInCommon() {
        FETCH_BACKEND();
        for (const Lensd& lens : {testLens(700, -0.1), testLens(2500)}) {
            Capture capture{.lenses = {lens}, .points = test::pointsInBox(3000, {0, 5, 0}, {4, 1, 2})};
            for (int i = 0; i < 6; ++i)
                capture.shots.push_back({synthetic::lookAt({}, {0.1 * i - 0.3, 1, 0.02 * i})});
            SfmInput input = test::inputOf(capture);
            QCOMPARE(test::errorCodeOf([&] { (void)solveCameras(backend, input); }), "no_baseline");
            input.pairs.clear();
            QCOMPARE(test::errorCodeOf([&] { (void)solveCameras(backend, input); }), "no_overlap");
        }
    }

    void watchingAndThreadsChangeNothing() {
        FETCH_BACKEND();
        const SfmInput input = test::inputOf(test::orbit(9, testLens(1100, -0.05)));
        const SparseModel unwatched = solveCameras(backend, input).model;
        const ThreadLimit limit(1);
        SfmSolver solver(backend, input);
        std::set<std::string> phases;
        float progress = 0;
        while (!solver.finished()) {
            const StepRecord record = solver.step(Watch::Snapshots);
            phases.insert(record.phase);
            QCOMPARE_GE(record.progress, progress);
            progress = record.progress;
            const auto countOf = [&](const char* name) { return record.snapshot->arrays.at(name).count(); };
            QCOMPARE(record.snapshot->kind, "cameras");
            QCOMPARE(countOf("poses"), 9);
            QCOMPARE(countOf("colors"), countOf("points"));
            QCOMPARE(countOf("residuals"), countOf("observations"));
        }
        QCOMPARE(progress, 1.0f);
        QVERIFY(phases.contains("join") && phases.contains("adjust"));
        QVERIFY(numbersOf(solver.takeResult().model) == numbersOf(unwatched));
    }
};
MAQUETTE_TEST(SfmSolverTest)

}  // namespace maquette

#include "sfm_solver_test.moc"
