#include "core/sfm/camera_solver.h"

#include "core/features/feature_solver.h"
#include "core/matching/pair_solver.h"
#include "core/sfm/audit.h"
#include "core/sfm/links.h"
#include "core/sfm/mirrored.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// With each pair's own geometry, as verification gives it.
SfmInput verifiedInputOf(const test::Capture& capture) {
    SfmInput input = test::inputOf(capture);
    const auto raysOf = [&](int photo) {
        const Lensd& lens = capture.lenses[capture.shots[photo].lens];
        return inverse(Mat3d{{{lens.fx, 0, lens.cx}, {0, lens.fy, lens.cy}, {0, 0, 1}}});
    };
    for (PhotoPair& pair : input.pairs) {
        const Rigid3d pose =
            capture.shots[pair.second].cameraFromWorld * inverse(capture.shots[pair.first].cameraFromWorld);
        pair.secondFromFirst = {pose.rotation, normalized(pose.translation)};
        pair.fundamental = transposed(raysOf(pair.second)) * crossMatrix(pose.translation) * pose.rotation *
                           raysOf(pair.first);
    }
    return input;
}

SfmResult solve(Backend& backend, SfmInput input) {
    CameraSolver solver(backend, std::move(input));
    solver.runToEnd();
    return solver.takeResult();
}

}  // namespace

class CameraSolverTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void aFisheyeIsRecognised() {
        FETCH_BACKEND();
        Lensd lens = test::testLens(560);
        lens.model = LensModel::Fisheye;
        test::Capture capture = test::orbit(12, lens, 1.8);
        capture.points = test::pointsInBox(4000, {}, {1, 1, 1});
        capture.noisePx = 0.05f;
        SfmInput input = verifiedInputOf(capture);
        input.lenses[0] = {test::testLens(560), LensTrust::Exif};
        const SfmResult result = solve(backend, input);
        QCOMPARE(result.model.lenses[0].model, LensModel::Fisheye);
        QCOMPARE_LT(test::cameraError(result.model, capture), 0.001);
    }

    void photosThatWereCroppedGetTheirOwnCentres() {
        FETCH_BACKEND();
        test::Capture capture = test::orbit(12, test::testLens(1000), 2.5);
        capture.points = test::pointsInBox(3000, {}, {1, 1, 1});
        capture.noisePx = 0.15f;
        for (const int photo : {2, 3, 7, 9}) {
            Lensd& lens = capture.lenses.emplace_back(test::testLens(1000));
            lens.cx += photo % 2 == 0 ? 90 : -90;
            lens.cy += 12 * photo - 60;
            capture.shots[photo].lens = int(capture.lenses.size()) - 1;
        }
        SfmInput input = verifiedInputOf(capture);
        input.lenses.resize(1);
        for (SfmPhoto& photo : input.photos) photo.lens = 0;
        const SfmResult result = solve(backend, input);
        QCOMPARE_LT(std::abs(result.model.lensOf(2).cx - 690), 3.0);
        QCOMPARE_LT(test::cameraError(result.model, capture), 0.002);
    }

    /// The second half of a walk is turned half round, as look-alike sides would have it.
    void aFoldIsFoundAndItsFalseLinksAreCut() {
        const test::Capture capture = test::orbit(24, test::testLens(1000));
        SfmInput input = verifiedInputOf(capture);
        const std::size_t truePairs = input.pairs.size();
        SparseModel model{.lenses = capture.lenses};
        for (const test::Shot& shot : capture.shots)
            model.photos.push_back({.placed = true, .cameraFromWorld = shot.cameraFromWorld});
        QVERIFY(findingsOf(weigh(model, input), input).at(0).passed);

        const Similarity halfTurn{.rotation = rotationFromAxisAngle(Vec3d{0, 0, kPi})};
        for (int photo = 12; photo < 24; ++photo)
            model.photos[photo].cameraFromWorld = movedCamera(model.photos[photo].cameraFromWorld, halfTurn);
        PhotoPair twin = input.pairs.front();
        twin.second += 12;
        twin.inliers.assign(40, {0, 0});
        input.pairs.push_back(twin);
        const Finding finding = findingsOf(weigh(model, input), input).at(0);
        QVERIFY(!finding.passed && finding.photos.size() == 2);
        QCOMPARE(pairsWithoutDoubles(model, input).size(), truePairs);
    }

    void mirroredPhotosAreFound() {
        FETCH_BACKEND();
        const auto cameras = synthetic::sampleCameras({.count = 6, .width = 320, .height = 240});
        std::vector<std::shared_ptr<const Features>> features;
        SfmInput input{.lenses = {{cameras[0].lens}}, .photos = std::vector<SfmPhoto>(cameras.size())};
        for (std::size_t photo = 0; photo < cameras.size(); ++photo) {
            Image<Rgba8> image = synthetic::render(synthetic::sampleScene(), cameras[photo]).color;
            for (int y = 0; photo >= 4 && y < image.height; ++y)
                std::reverse(&image(0, y), &image(0, y) + image.width);
            features.push_back(std::make_shared<const Features>(
                findFeatures(backend, DeviceImage<Rgba8>(backend, image).view())));
        }
        for (int photo = 1; photo < int(cameras.size()); ++photo) {
            PairSolver solver(backend, {features[photo - 1].get(), cameras[0].lens},
                              {features[photo].get(), cameras[0].lens}, {});
            solver.runToEnd();
            input.pairs.push_back({.first = photo - 1, .second = photo, .inliers = solver.pair().inliers});
        }
        const auto featuresOf = [&](int photo) { return features[photo]; };
        QCOMPARE(findMirrored(backend, input, featuresOf), (std::vector{4, 5}));
        input.pairs.resize(3);
        input.pairs[1].inliers.resize(20);
        QVERIFY(findMirrored(backend, input, featuresOf).empty());
    }
};
MAQUETTE_TEST(CameraSolverTest)

}  // namespace maquette

#include "camera_solver_test.moc"
