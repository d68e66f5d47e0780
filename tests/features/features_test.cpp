#include <algorithm>
#include <bit>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/synthetic/leaf_image.h"
#include "tests/features/fixtures.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::featuresOf;

constexpr DetectorKind kDetectors[] = {DetectorKind::Dog, DetectorKind::Harris, DetectorKind::Fast,
                                       DetectorKind::Orb};

Image<float> blobImage(Vec2f centre, float sigma, float height) {
    Image<float> image(201, 160);
    for (int y = 0; y < image.height; ++y)
        for (int x = 0; x < image.width; ++x)
            image(x, y) =
                128 + height * std::exp(-squaredNorm(Vec2f{float(x) + 0.5f, float(y) + 0.5f} - centre) /
                                        (2 * square(sigma)));
    return image;
}

/// How many keypoints of `first` have their nearest descriptor at the true position in `second`.
int correctMatches(const Features& first, const Features& second, const Mat3f& secondFromFirst) {
    const std::vector<std::uint32_t> a = first.descriptors.download(), b = second.descriptors.download();
    const std::size_t words = first.descriptorBits / 32;
    int correct = 0;
    for (std::size_t i = 0; i < first.keypoints.size(); ++i) {
        std::pair<int, std::size_t> best{first.descriptorBits, 0};
        for (std::size_t j = 0; j < second.keypoints.size(); ++j) {
            int distance = 0;
            for (std::size_t w = 0; w < words; ++w)
                distance += std::popcount(a[i * words + w] ^ b[j * words + w]);
            best = std::min(best, {distance, j});
        }
        const Vec3f expected = secondFromFirst * homogeneous(first.keypoints[i].position);
        correct += norm(Vec2f{expected.x, expected.y} - second.keypoints[best.second].position) < 2.5f;
    }
    return correct;
}

int countLeftOf(const Features& features, float x) {
    return int(std::count_if(features.keypoints.begin(), features.keypoints.end(),
                             [&](const Keypoint& keypoint) { return keypoint.position.x < x; }));
}

}  // namespace

class FeaturesTest : public QObject {
    Q_OBJECT
    const Image<std::uint8_t> leaves_ = synthetic::drawLeafImage({.noise = 2});

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void placesBlobsWithinAFractionOfAPixel() {
        FETCH_BACKEND();
        Random random(1);
        for (const int maxSide : {150, 201, 402})  // Reduced, as it is, doubled.
            for (const float sigma : {3.5f, 5.0f, 7.5f, 12.0f}) {
                const Vec2f centre{random.uniform(90, 110), random.uniform(70, 90)};
                const Features features = featuresOf(
                    backend, blobImage(centre, sigma, sigma < 6 ? 100 : -100), {.maxSide = maxSide});
                QVERIFY(!features.keypoints.empty());
                QCOMPARE_LT(norm(features.keypoints[0].position - centre), 0.02f * sigma);
                QCOMPARE_LT(std::abs(features.keypoints[0].scale / sigma - 0.89f), 0.05f);
            }
    }

    void everyCombinationMatchesATurnedView() {
        FETCH_BACKEND();
        const Mat3f turn = synthetic::affineAboutMiddle(320, 240, 2.4f, 1.05f, 0.9f);
        const Image<std::uint8_t> turned =
            synthetic::drawLeafImage({.imageFromPicture = turn, .noise = 2, .noiseSeed = 1});
        for (const DetectorKind detector : kDetectors)
            for (const auto descriptor : {DescriptorKind::Sift, DescriptorKind::Sift1024, DescriptorKind::Orb,
                                          DescriptorKind::Latch}) {
                const FeatureOptions options{detector, descriptor, 300, 320};
                const Features first = featuresOf(backend, leaves_, options);
                QCOMPARE(first.keypoints.size(), 300U);
                QCOMPARE_GT(correctMatches(first, featuresOf(backend, turned, options), turn), 75);
            }
    }

    void agreesWithTheCpu() {
        FETCH_BACKEND();
        for (const DetectorKind detector : kDetectors) {
            const FeatureOptions options{.detector = detector, .maxCount = 300};
            QCOMPARE_GE(correctMatches(featuresOf(backend, leaves_, options),
                                       featuresOf(test::cpu(), leaves_, options), Mat3f::identity()),
                        294);
        }
    }

    void bytesDependNeitherOnWatchingNorOnThreads() {
        FETCH_BACKEND();
        const DeviceImage<std::uint8_t> image(backend, leaves_);
        for (const DetectorKind detector : kDetectors) {
            const FeatureOptions options{
                .detector = detector, .maxCount = 500, .fastThreshold = 2};  // FAST overflows its list.
            const Features unwatched = findFeatures(backend, image.view(), options);
            const ThreadLimit limit(1);
            FeatureSolver solver(backend, image.view(), options);
            StepRecord record;
            while (!solver.finished()) {
                const float before = record.progress;
                record = solver.step(Watch::Snapshots);
                QCOMPARE_GT(record.progress, before);
                QCOMPARE(record.snapshot->find("response") != nullptr, record.phase == "detect");
            }
            QCOMPARE(record.progress, 1.0f);
            QVERIFY(test::sameBits(record.snapshot->find("keypoints")->download<Keypoint>(),
                                   unwatched.keypoints));
            QVERIFY(test::sameBits(solver.takeResult(), unwatched));
        }
    }

    void fewerKeypointsAreTheFirstOfMore() {
        FETCH_BACKEND();
        for (const DetectorKind detector : kDetectors) {
            std::vector<Keypoint> all =
                featuresOf(backend, leaves_, {.detector = detector, .maxCount = 0}).keypoints;
            QCOMPARE_GT(all.size(), 500U);
            all.resize(100);
            QVERIFY(test::sameBits(
                featuresOf(backend, leaves_, {.detector = detector, .maxCount = 100}).keypoints, all));
        }
    }

    void aFaintPartGetsAShare() {
        FETCH_BACKEND();
        Image<float> image = test::converted<float>(synthetic::drawLeafImage({.width = 640, .height = 480}));
        for (int y = 0; y < image.height; ++y)
            for (int x = 0; x < 320; ++x) image(x, y) = 128 + 0.4f * (image(x, y) - 128);
        QCOMPARE_GT(countLeftOf(featuresOf(backend, image, {.maxCount = 2000}), 320), 400);
    }

    void maskedPixelsHaveNoKeypoints() {
        FETCH_BACKEND();
        Image<Rgba8> image = test::converted<Rgba8>(leaves_);
        for (int y = 0; y < image.height; ++y)
            for (int x = 0; x < 160; ++x) image(x, y).a = 0;
        for (const DetectorKind detector : kDetectors) {
            const Features features = featuresOf(backend, image, {.detector = detector, .maxCount = 150});
            QCOMPARE(features.keypoints.size(), 150U);
            QCOMPARE(countLeftOf(features, 160), 0);
            const Vec2f first = features.keypoints[0].position;
            QVERIFY(features.colors[0] == image(int(first.x), int(first.y)));
        }
    }

    void blankAndTinyImagesHaveNone() {
        FETCH_BACKEND();
        for (const DetectorKind detector : kDetectors)
            for (const auto& [width, height] :
                 {std::pair{0, 0}, {1, 1}, {2, 300}, {300, 1}, {9, 9}, {64, 48}})
                QVERIFY(featuresOf(backend, Image<std::uint8_t>(width, height, 90), {detector})
                            .keypoints.empty());
    }

    void fastNeedsAnArcOfTheGivenLength() {
        FETCH_BACKEND();
        const Vec2i circle[] = {{3, 0},  {3, 1},   {2, 2},   {1, 3},   {0, 3},  {-1, 3}, {-2, 2}, {-3, 1},
                                {-3, 0}, {-3, -1}, {-2, -2}, {-1, -3}, {0, -3}, {1, -3}, {2, -2}, {3, -1}};
        for (int length = 8; length <= 16; ++length) {
            Image<std::uint8_t> image(7, 7, 100);
            for (int i = 0; i < length; ++i)
                image(3 + circle[(i + length) % 16].x, 3 + circle[(i + length) % 16].y) =
                    length % 2 == 0 ? 121 : 79;
            for (int arc = 9; arc <= 16; ++arc)
                QCOMPARE(featuresOf(backend, image, {.detector = DetectorKind::Fast, .fastArc = arc})
                             .keypoints.size(),
                         std::size_t(arc <= length));
            QVERIFY(featuresOf(backend, image, {.detector = DetectorKind::Fast, .fastThreshold = 21})
                        .keypoints.empty());
            QVERIFY(
                featuresOf(backend, image, {.detector = DetectorKind::Fast, .margin = 4}).keypoints.empty());
        }
    }

    void harrisFindsTheCornersOfSquaresAboveItsMinimum() {
        FETCH_BACKEND();
        Image<std::uint8_t> image(100, 50);
        for (int y = 15; y < 35; ++y)
            for (int x = 15; x < 35; ++x) image(x, y) = 200, image(x + 50, y) = 50;
        for (const HarrisWindow window : {HarrisWindow::Gaussian, HarrisWindow::Box}) {
            FeatureOptions options{
                .detector = DetectorKind::Harris, .harrisWindow = window, .harrisWindowRadius = 2};
            const std::vector<Keypoint> all = featuresOf(backend, image, options).keypoints;
            QCOMPARE(all.size(), 8U);
            for (const Keypoint& corner : all)
                QCOMPARE_LT(std::abs(std::abs(corner.position.y - 25) - 10), 2);
            options.harrisMinResponse = 0.5f * all[0].response;
            const Features strong = featuresOf(backend, image, options);
            QCOMPARE(strong.keypoints.size(), 4U);
            QCOMPARE(countLeftOf(strong, 50), 4);
        }
    }

    void refusesOptionsOutOfRange() {
        FETCH_BACKEND();
        QVERIFY(!test::errorCodeOf([&] { featuresOf(backend, leaves_, {.fastArc = 8}); }).empty());
    }
};
MAQUETTE_TEST(FeaturesTest)

}  // namespace maquette

#include "features_test.moc"
