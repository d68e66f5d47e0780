#include "core/sfm/tracks.h"

#include <map>
#include <set>

#include "core/base/parallel.h"
#include "core/sfm/noise.h"
#include "core/sfm/strands.h"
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

/// A keypoint for each of its photos.
using Chain = std::map<int, int>;

std::set<Chain> chainedOneByOne(SfmInput input) {
    std::ranges::stable_sort(input.pairs, std::greater(),
                             [](const PhotoPair& pair) { return pair.inliers.size(); });
    std::map<std::pair<int, int>, Chain> chains;
    for (const PhotoPair& pair : input.pairs) {
        for (const Match match : pair.inliers) {
            const auto chainOf = [&](int photo, int keypoint) {
                const auto known = chains.find({photo, keypoint});
                return known != chains.end() ? known->second : Chain{{photo, keypoint}};
            };
            Chain joined = chainOf(pair.first, match.first), other = chainOf(pair.second, match.second);
            joined.merge(other);
            if (!other.empty()) continue;
            for (const auto& member : joined) chains[member] = joined;
        }
    }
    std::set<Chain> distinct;
    for (const auto& entry : chains) distinct.insert(entry.second);
    return distinct;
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

    void tanglesAreChainedInOrderOnAnyNumberOfThreads() {
        const SfmInput input = test::inputOf(test::survey(3, 6, test::testLens(1000)));
        const std::set<Chain> expected = chainedOneByOne(input);
        for (const int threads : {1, 5}) {
            const ThreadLimit limit(threads);
            const sfm::Tracks tracks = sfm::buildTracks(input);
            std::vector<Chain> chains(tracks.count());
            for (int photo = 0; photo < int(input.photos.size()); ++photo)
                for (const int i : tracks.ofPhoto[photo])
                    chains[tracks.trackOf[i]][photo] = tracks.sightings[i].keypoint;
            QVERIFY(chains == std::vector(expected.begin(), expected.end()));
        }
    }

    void strandsCoverEachPartOfEachPhotoOnAnyNumberOfThreads() {
        constexpr int kGrid = 6, kPerCell = 2;
        test::Capture capture = test::orbit(70, test::testLens(1000));
        sfm::Scene scene = sceneWithTrueCameras(capture, test::inputOf(capture));
        triangulate(scene, {});
        QCOMPARE(scene.pointCount(),
                 std::ranges::count_if(scene.supports, [](int count) { return count > 0; }));
        const auto drawnOn = [&](int threads) {
            const ThreadLimit limit(threads);
            return drawStrands(scene, kPerCell * kGrid * kGrid);
        };
        const sfm::Strands strands = drawnOn(1);
        QVERIFY(strands.sightings == drawnOn(5).sightings && strands.starts == drawnOn(5).starts);
        QCOMPARE_LT(strands.sightings.size(), std::size_t(std::ranges::count(scene.agrees, 1) / 2));
        std::map<std::pair<int, int>, int> available, taken;
        const auto cellOf = [&](int i) {
            const sfm::Sighting& sighting = scene.tracks->sightings[i];
            return std::pair(sighting.photo, sfm::gridCellOf(sighting.pixel, scene.lenses[0], kGrid));
        };
        for (int i = 0; i < int(scene.agrees.size()); ++i) available[cellOf(i)] += scene.agrees[i];
        for (const int i : strands.sightings) ++taken[cellOf(i)];
        for (const auto& [cell, count] : available) QCOMPARE_GE(taken[cell], minOf(count, kPerCell));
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
