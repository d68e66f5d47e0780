#include "core/matching/match_solver.h"

#include <algorithm>
#include <deque>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/matching/retrieval.h"
#include "tests/matching/scene.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::cameraAt;
using test::landmarksIn;
using test::sceneLens;
using test::ScenePhoto;

struct Capture {
    std::deque<ScenePhoto> photos;

    ScenePhoto& next() { return photos.emplace_back(photos.size()); }
    std::vector<MatchPhoto> upload(Backend& backend) {
        std::vector<MatchPhoto> result;
        for (ScenePhoto& photo : photos) result.push_back(photo.upload(backend));
        return result;
    }
};

/// Photos along a wall, in an order that jumps about. Each overlaps the four on either side of it.
Capture strip(int count) {
    const auto scene = landmarksIn({-4, -2, 6}, {1.5f * float(count) + 3, 2, 7}, 50 * count);
    Capture capture;
    for (int i = 0; i < count; ++i)
        capture.next().see(scene, cameraAt({1.5 * (i * 7 % count), 0, 0}), sceneLens(), 0.1f);
    return capture;
}

bool same(const std::vector<PhotoPair>& a, const std::vector<PhotoPair>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const PhotoPair& x, const PhotoPair& y) {
        return x.first == y.first && x.second == y.second && x.inliers == y.inliers &&
               x.fundamental.rows[2] == y.fundamental.rows[2] &&
               x.homography.rows[0] == y.homography.rows[0] &&
               x.secondFromFirst.translation == y.secondFromFirst.translation;
    });
}

}  // namespace

class MatchSolverTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void theScreenFindsTheLinksWithFewerPairs() {
        FETCH_BACKEND();
        Capture capture = strip(40);
        const std::vector<MatchPhoto> photos = capture.upload(backend);
        MatchSolver solver(backend, photos, {.pairs = PairChoice::Screened});
        StepRecord record;
        while (!solver.finished()) {
            const float before = record.progress;
            record = solver.step(Watch::Snapshots);
            QCOMPARE_GE(record.progress, before);
        }
        QCOMPARE(record.progress, 1.f);
        QCOMPARE_LT(record.value("pairs"), 40.0 * 39 / 4);
        const std::vector<PhotoPair> pairs = solver.takePairs();
        QCOMPARE(record.snapshot->find("pairs")->count(), int(pairs.size()));
        QCOMPARE_GE(pairs.size(), 140U);
        QVERIFY(same(pairs, test::matchPhotos(backend, photos, {.pairs = PairChoice::All})));
    }

    void retrievalRanksTheNearestPhotosFirst() {
        FETCH_BACKEND();
        constexpr int kCount = 120;
        Capture capture = strip(kCount);
        const std::vector<MatchPhoto> photos = capture.upload(backend);
        const auto similar =
            retrieveSimilarPhotos(backend, preparePhotos(backend, photos), 2, HammingPath::Fastest);
        for (int photo = 0; photo < kCount; ++photo) {
            QCOMPARE(similar[photo].size(), 2U);
            for (const int other : similar[photo])
                QCOMPARE_LE(std::abs(other * 7 % kCount - photo * 7 % kCount), 3);
        }
        QVERIFY(same(test::matchPhotos(backend, photos, {.pairs = PairChoice::Retrieved}),
                     test::matchPhotos(backend, photos, {.pairs = PairChoice::Screened})));
    }

    void dependsOnNeitherMemoryNorThreads() {
        FETCH_BACKEND();
        Capture capture = strip(6);
        const std::vector<MatchPhoto> photos = capture.upload(backend);
        const std::vector<PhotoPair> roomy = test::matchPhotos(backend, photos, {.guided = true});
        QCOMPARE_GE(roomy.size(), 12U);
        const ThreadLimit limit(1);
        MatchSolver cramped(backend, photos,
                            {.guided = true, .path = HammingPath::Popcount, .maxScratchBytes = 1});
        int steps = 0;
        for (; !cramped.finished(); ++steps) cramped.step(Watch::Steps);
        QCOMPARE(steps, 15);
        QVERIFY(same(roomy, cramped.takePairs()));
    }

    void dropsTheWallBehindATurntable() {
        FETCH_BACKEND();
        const auto wall = landmarksIn({-5, -4, 10}, {5, 4, 10}, 400, 2);
        Capture capture;
        for (int i = 0; i < 3; ++i) {
            // The last photo shows another side of the object.
            const auto object = landmarksIn({-1, -1, -1}, {1, 1, 1}, 150, i < 2 ? 3 : 4);
            ScenePhoto& photo = capture.next();
            photo.see(object, {rotationFromAxisAngle(Vec3d{0, 0.3 * i, 0}), {0, 0, 5}}, sceneLens());
            photo.see(wall, {}, sceneLens());
        }
        const std::vector<PhotoPair> pairs = test::matchPhotos(backend, capture.upload(backend));
        QCOMPARE(pairs.size(), 1U);
        QCOMPARE_GE(pairs[0].inliers.size(), 140U);
        for (const Match& match : pairs[0].inliers) QCOMPARE_LT(match.first, 150);
    }

    void linksARepeatedShotByTheIdentity() {
        FETCH_BACKEND();
        Capture capture;
        for (int i = 0; i < 2; ++i)
            capture.next().see(landmarksIn({-2, -2, 6}, {2, 2, 9}, 100), {}, sceneLens());
        const std::vector<PhotoPair> pairs =
            test::matchPhotos(backend, capture.upload(backend), {.guided = true});
        QCOMPARE(pairs.size(), 1U);
        QCOMPARE(pairs[0].homographyInlierCount, 100);
        QCOMPARE(pairs[0].inliers.size(), 100U);
        QCOMPARE(trace(pairs[0].homography), 3.0);
    }

    void linksNothingWhereThereIsNothingToMatch() {
        FETCH_BACKEND();
        Capture capture;
        for (int i = 0; i < 4; ++i) {
            for (const PairChoice choice : {PairChoice::All, PairChoice::Screened, PairChoice::Retrieved})
                QVERIFY(test::matchPhotos(backend, capture.upload(backend), {.guided = true, .pairs = choice})
                            .empty());
            capture.next().see(landmarksIn({-2, -2, 6}, {2, 2, 9}, 50 * i, i), {}, sceneLens());
        }
    }
};
MAQUETTE_TEST(MatchSolverTest)

}  // namespace maquette

#include "match_solver_test.moc"
