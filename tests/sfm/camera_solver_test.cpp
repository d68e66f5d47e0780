#include "core/sfm/camera_solver.h"

#include <Eigen/Cholesky>

#include "core/base/transform.h"
#include "core/features/feature_solver.h"
#include "core/matching/pair_solver.h"
#include "core/sfm/audit.h"
#include "core/sfm/epipolar.h"
#include "core/sfm/links.h"
#include "core/sfm/mirrored.h"
#include "core/sfm/upright.h"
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

/// By least squares, on the matches that the true geometry does not rule out.
Mat3d fittedFundamental(const SfmInput& input, const PhotoPair& pair) {
    const Mat3d unitFromPixel{{{1 / 600.0, 0, -1}, {0, 1 / 600.0, -0.75}, {0, 0, 1}}};
    Eigen::Matrix<double, 9, 9> normal = Eigen::Matrix<double, 9, 9>::Zero();
    for (const Match& match : pair.inliers) {
        const Vec2f a = input.photos[pair.first].keypoints[match.first].position,
                    b = input.photos[pair.second].keypoints[match.second].position;
        if (std::abs(sfm::sampsonErrorPx(pair.fundamental, a, b)) > 10) continue;
        const Mat3d products =
            outer(unitFromPixel * homogeneous(b.as<double>()), unitFromPixel * homogeneous(a.as<double>()));
        Eigen::Matrix<double, 9, 1> row;
        for (int i = 0; i < 9; ++i) row[i] = products(i / 3, i % 3);
        normal += row * row.transpose();
    }
    Eigen::Matrix<double, 9, 1> least = Eigen::Matrix<double, 9, 1>::Ones();
    for (int round = 0; round < 5; ++round) least = normal.ldlt().solve(least).normalized();
    Mat3d matrix;
    for (int i = 0; i < 9; ++i) matrix(i / 3, i % 3) = least[i];
    return transposed(unitFromPixel) * matrix * unitFromPixel;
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
        capture.points = test::pointsInBox(4000, {}, {2.5f, 2.5f, 2});
        capture.maxTangent = 4;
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

    void aRollingShutterIsModelled() {
        FETCH_BACKEND();
        test::Capture capture = test::orbit(12, test::testLens(1000), 2.5);
        capture.points = test::pointsInBox(3000, {}, {1, 1, 1});
        capture.noisePx = 0.15f;
        Random random(5);
        for (test::Shot& shot : capture.shots) {
            Lensd& lens = capture.lenses.emplace_back(test::testLens(1000));
            lens.rolls = true;
            lens.spin = test::randomVector(random, {0.015f, 0.015f, 0.005f});
            shot.lens = int(capture.lenses.size()) - 1;
        }
        SfmInput input = verifiedInputOf(capture);
        input.lenses.resize(1);
        for (SfmPhoto& photo : input.photos) photo.lens = 0;
        // Each pair's own geometry would have taken up much of the skew.
        for (PhotoPair& pair : input.pairs) pair.fundamental = fittedFundamental(input, pair);
        const SfmResult result = solve(backend, input);
        QCOMPARE_LT(norm(result.model.lensOf(5).spin - capture.lenses[6].spin), 0.002);
        QCOMPARE_LT(test::cameraError(result.model, capture), 0.001);
        const SparseModel atRest = withoutSpins(result.model);
        QCOMPARE(std::ranges::count(atRest.photos, 0, &PhotoPose::lens), 12);
    }

    /// With no turn between the photos, any focal length fits a stretched scene.
    void aFocalLengthThatNothingFixesIsDoubtful() {
        FETCH_BACKEND();
        test::Capture capture = test::orbit(8, test::testLens(1000));
        const auto passes = [&](LensTrust trust) {
            SfmInput input = verifiedInputOf(capture);
            input.lenses[0].trust = trust;
            const std::vector<Finding> audit = solve(backend, input).audit;
            return std::ranges::find(audit, "open_focal_length", &Finding::name)->passed;
        };
        QVERIFY(passes(LensTrust::Unknown));
        for (int i = 0; i < 8; ++i)
            capture.shots[i].cameraFromWorld = {Mat3d::identity(), {0.3 * i - 1, 0.1 * (i % 3), 4}};
        QVERIFY(!passes(LensTrust::Unknown));
        QVERIFY(passes(LensTrust::Exif));
    }

    void theClockOrdersPhotosWhoseNamesDoNot() {
        test::Capture capture = test::orbit(12, test::testLens(1000));
        const std::vector<test::Shot> inTime = capture.shots;
        std::vector<int> ranks;
        for (test::Shot& shot : capture.shots) shot = inTime[ranks.emplace_back(int(ranks.size()) * 5 % 12)];
        SfmInput input = test::inputOf(capture);
        std::erase_if(input.pairs, [&](const PhotoPair& pair) {
            return std::abs(ranks[pair.first] - ranks[pair.second]) > 1;
        });
        QVERIFY(ranksInTime(input).empty());
        for (int photo = 0; photo < 12; ++photo) input.photos[photo].timeS = 100.5 + ranks[photo];
        QCOMPARE(ranksInTime(input), ranks);
    }

    void gravityOverrulesHowThePhotosWereHeld() {
        const Mat3d onItsSide = rotationFromAxisAngle(Vec3d{0, 0, 1});
        SparseModel model{.lenses = {test::testLens(1000)}};
        std::vector<std::optional<Vec3d>> downs;
        for (const test::Shot& shot : test::orbit(5, model.lenses[0]).shots) {
            model.photos.push_back({true, 0, Rigid3d{onItsSide, {}} * shot.cameraFromWorld});
            downs.emplace_back(model.photos.back().cameraFromWorld.rotation * Vec3d{0, 0, -1});
        }
        const Vec3d first = *std::exchange(downs[0], Vec3d{1, 0, 0});
        transform(model, {.rotation = rotationFromAxisAngle(Vec3d{1, 2, 0})});
        standUpright(model, std::vector(5, 1), downs);
        QCOMPARE_LT(norm(model.photos[0].cameraFromWorld.rotation * Vec3d{0, 0, -1} - first), 1e-9);
    }

    void suppliedCamerasMustSeeTheirOwnPoints() {
        FETCH_BACKEND();
        SparseModel model = solve(backend, verifiedInputOf(test::orbit(5, test::testLens(1000)))).model;
        QVERIFY(ownPointsFinding(model).value().passed);
        model.photos[3].cameraFromWorld = inverse(model.photos[3].cameraFromWorld);
        QCOMPARE(ownPointsFinding(model).value().photos, std::vector{3});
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
        QVERIFY(!finding.passed && finding.photos.size() <= 6);
        QVERIFY(finding.photos.front() < 12 && finding.photos.back() >= 12);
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
