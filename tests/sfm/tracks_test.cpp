#include "core/sfm/tracks.h"

#include "core/sfm/noise.h"
#include "core/sfm/triangulation.h"
#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

SfmInput photosWithKeypoints(int photoCount, int keypointCount) {
    SfmPhoto photo;
    for (int i = 0; i < keypointCount; ++i) photo.keypoints.push_back({.position = {float(i), 1}});
    return {.photos = std::vector(photoCount, photo)};
}

/// The keypoints of each track.
std::vector<std::vector<int>> keypointsOf(const sfm::Tracks& tracks) {
    std::vector<std::vector<int>> lists(tracks.count());
    for (std::size_t i = 0; i < tracks.sightings.size(); ++i)
        lists[tracks.trackOf[i]].push_back(tracks.sightings[i].keypoint);
    return lists;
}

sfm::Scene sceneWithTrueCameras(const test::Capture& capture, const SfmInput& input) {
    sfm::Scene scene = sfm::emptyScene(input);
    scene.lenses = capture.lenses;
    for (std::size_t i = 0; i < capture.shots.size(); ++i)
        scene.photos[i] = {true, 0, capture.shots[i].cameraFromWorld};
    return scene;
}

}  // namespace

class TracksTest : public QObject {
    Q_OBJECT
private slots:
    void aWeakPairCannotTieTwoTracks() {
        SfmInput input = photosWithKeypoints(3, 2);
        input.pairs = {{.first = 0, .second = 2, .inliers = {{0, 1}}},
                       {.first = 0, .second = 1, .inliers = {{0, 0}, {1, 1}}},
                       {.first = 1, .second = 2, .inliers = {{0, 0}, {1, 1}}}};
        QVERIFY(keypointsOf(sfm::buildTracks(input)) ==
                (std::vector<std::vector<int>>{{0, 0, 0}, {1, 1, 1}}));
    }

    void keypointsAtOneSpotAreOne() {
        SfmInput input = photosWithKeypoints(66, 2);
        input.photos[1].keypoints[1].position = input.photos[1].keypoints[0].position;
        input.pairs = {{.first = 0, .second = 1, .inliers = {{1, 0}}},
                       {.first = 1, .second = 65, .inliers = {{1, 1}}}};
        QVERIFY(keypointsOf(sfm::buildTracks(input)) == (std::vector<std::vector<int>>{{1, 0, 1}}));
    }

    void rebuildingRepairsWhatFalseMatchesBroke() {
        test::Capture capture = test::orbit(8, test::testLens(1000, -0.1));
        capture.falseMatchShare = 0.2f;
        const SfmInput input = test::inputOf(capture);
        sfm::Scene scene = sceneWithTrueCameras(capture, input);
        const auto agreeing = [&] { return std::count(scene.agrees.begin(), scene.agrees.end(), 1); };
        triangulate(scene, {});
        const auto before = agreeing();
        rebuildTracks(scene, input, {.maxErrorPx = 2});
        QCOMPARE_GT(double(agreeing()), 1.2 * double(before));
        int exact = 0;
        for (const int track : scene.tracksWithPoints()) {
            exact += std::any_of(capture.points.begin(), capture.points.end(),
                                 [&](Vec3d point) { return norm(point - scene.positions[track]) < 0.02; });
        }
        QCOMPARE_GT(exact, 0.97 * scene.pointCount());
    }

    void measuresTheKeypointsNoise() {
        test::Capture capture = test::orbit(10, test::testLens(1000));
        capture.noisePx = 0.6f;
        sfm::Scene scene = sceneWithTrueCameras(capture, test::inputOf(capture));
        triangulate(scene, {});
        QCOMPARE_LT(std::abs(measureNoise(scene).sigmaPx(2) - 0.6), 0.05);
    }
};
MAQUETTE_TEST(TracksTest)

}  // namespace maquette

#include "tracks_test.moc"
