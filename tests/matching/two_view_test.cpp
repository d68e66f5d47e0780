#include "core/base/snapshot.h"
#include "core/matching/fate.h"
#include "core/matching/pair_solver.h"
#include "tests/matching/scene.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::cameraAt;
using test::landmarksIn;
using test::sceneLens;
using test::ScenePhoto;

struct Shot {
    float nearest = 4, farthest = 9;
    Rigid3d secondFromFirst = cameraAt({1, 0.1, 0.2}, {0.02, 0.12, 0.05});
    Lensd lens = sceneLens(), guess = sceneLens();
    float misplaced = 0.3f;
};

struct TwoPhotos {
    ScenePhoto first{1}, second{2};

    explicit TwoPhotos(const Shot& shot, std::uint32_t seed = 1) {
        const auto scene = landmarksIn({-5, -4, shot.nearest}, {5, 4, shot.farthest}, 1500, seed);
        first.see(scene, {}, shot.lens);
        second.see(scene, shot.secondFromFirst, shot.lens, shot.misplaced);
    }

    PhotoPair match(Backend& backend, const Lensd& guess = sceneLens(), const MatchOptions& options = {}) {
        PairSolver solver(backend, first.upload(backend, guess), second.upload(backend, guess), options);
        solver.runToEnd();
        return solver.pair();
    }
};

}  // namespace

class TwoViewTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void keepsTheTrueMatches_data() {
        QTest::addColumn<Shot>("shot");
        QTest::addColumn<bool>("poseIsKnown");
        QTest::newRow("general") << Shot{} << true;
        QTest::newRow("mostly outliers") << Shot{.misplaced = 0.55f} << true;
        QTest::newRow("flat") << Shot{.nearest = 7, .farthest = 7} << true;
        QTest::newRow("sideways") << Shot{.secondFromFirst = cameraAt({1, 0, 0})} << true;
        QTest::newRow("forward") << Shot{.secondFromFirst = cameraAt({0, 0, 1})} << true;
        QTest::newRow("rotation") << Shot{.secondFromFirst = cameraAt({}, {0, 0.2, 0})} << false;
        QTest::newRow("wrong focal") << Shot{.guess = sceneLens(3000)} << false;
        QTest::newRow("distortion") << Shot{.secondFromFirst = cameraAt({1, 0.5, 0}, {0.1, 0.3, 0.2}),
                                            .lens = sceneLens(1400, -0.15)}
                                    << false;
        QTest::newRow("known distortion")
            << Shot{.lens = sceneLens(1400, -0.15), .guess = sceneLens(1400, -0.15)} << true;
    }
    void keepsTheTrueMatches() {
        FETCH_BACKEND();
        QFETCH(Shot, shot);
        QFETCH(bool, poseIsKnown);
        for (const int seed : {1, 2, 3}) {
            TwoPhotos photos(shot, seed);
            const PhotoPair pair = photos.match(backend, shot.guess);
            const int correct = correctMatches(pair, photos.first, photos.second);
            QCOMPARE_GE(correct, 0.98 * sharedLandmarks(photos.first, photos.second));
            QCOMPARE_GE(correct, 0.96 * double(pair.inliers.size()));
            const bool oneHomography =
                shot.nearest == shot.farthest || norm(shot.secondFromFirst.translation) == 0;
            QCOMPARE(pair.homographyInlierCount > 0.9 * correct, oneHomography);
            if (!poseIsKnown) continue;
            QCOMPARE_LT(test::poseErrorDegrees(pair.secondFromFirst, shot.secondFromFirst), 0.5);
            QCOMPARE_GE(pair.essentialInlierCount, 0.98 * correct);
        }
    }

    void givesItsMatricesOnPixels() {
        FETCH_BACKEND();
        TwoPhotos photos({.nearest = 7, .farthest = 7, .misplaced = 0});
        const PhotoPair pair = photos.match(backend);
        QVERIFY(!pair.inliers.empty());
        for (const Match& match : pair.inliers) {
            const Vec3d a = homogeneous(photos.first.features.keypoints[match.first].position.as<double>());
            const Vec3d b = homogeneous(photos.second.features.keypoints[match.second].position.as<double>());
            const Vec3d line = pair.fundamental * a, mapped = pair.homography * a;
            QCOMPARE_LT(std::abs(dot(line, b)) / std::hypot(line.x, line.y), 2.0);
            QCOMPARE_LT(norm(mapped / mapped.z - b), 2.0);
        }
    }

    void findsNoGeometryInChanceMatches() {
        FETCH_BACKEND();
        const PhotoPair pair = TwoPhotos({.misplaced = 1}).match(backend);
        QCOMPARE_GT(pair.candidateCount, 400);
        QCOMPARE(pair.inliers.size(), 0U);
    }

    void guidedMatchingResolvesRepeatedLooks() {
        FETCH_BACKEND();
        auto scene = landmarksIn({-3, -2, 5}, {3, 2, 9}, 600);
        for (int i = 0; i < 300; ++i) scene[i].look = i / 3;
        ScenePhoto first(1), second(2);
        first.see(scene, {}, sceneLens());
        second.see(scene, Shot{}.secondFromFirst, sceneLens());
        PairSolver solver(backend, first.upload(backend), second.upload(backend), {});
        solver.runToEnd();
        const int shared = sharedLandmarks(first, second);
        QCOMPARE_LT(correctMatches(solver.pair(), first, second), 0.7 * shared);
        solver.options().guided = true;
        QCOMPARE(solver.step(Watch::Steps).phase, "guided");
        const PhotoPair pair = solver.pair();
        QCOMPARE_GT(correctMatches(pair, first, second), 0.97 * shared);
        QCOMPARE_GT(correctMatches(pair, first, second), 0.99 * double(pair.inliers.size()));
        QCOMPARE_GT(pair.essentialInlierCount, 0.97 * shared);
    }

    void showsEachTestInASnapshot() {
        FETCH_BACKEND();
        TwoPhotos photos({});
        PairSolver solver(backend, photos.first.upload(backend), photos.second.upload(backend), {});
        for (const std::string phase : {"nearest", "distance_test", "cross_check", "verify"}) {
            const StepRecord record = solver.step(Watch::Snapshots);
            QCOMPARE(record.phase, phase);
            const auto fates = record.snapshot->find("fates")->download<MatchFate>();
            const auto positions = record.snapshot->find("positions")->download<Vec4f>();
            const std::vector<Match> kept = solver.pair().inliers;
            QCOMPARE(std::size_t(std::count(fates.begin(), fates.end(), MatchFate::Kept)), kept.size());
            QCOMPARE(record.value("matches"), double(kept.size()));
            for (const Match& match : kept)
                QCOMPARE(positions[match.first].z, photos.second.features.keypoints[match.second].position.x);
            QCOMPARE(record.snapshot->find("fundamental") != nullptr, phase == "verify");
        }
        QVERIFY(solver.finished());
        QVERIFY(solver.pair().inliers == photos.match(backend).inliers);
    }
};
MAQUETTE_TEST(TwoViewTest)

}  // namespace maquette

#include "two_view_test.moc"
