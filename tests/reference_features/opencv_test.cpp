#include <fstream>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "core/base/random.h"
#include "core/features/convolution.h"
#include "core/features/feature_solver.h"
#include "core/io/image_file.h"
#include "core/synthetic/leaf_image.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using Pixels = std::set<std::pair<int, int>>;

template <class T>
cv::Mat matOf(const Image<T>& image) {
    return cv::Mat(image.pixels, true).reshape(1, image.height);
}

Pixels pixelsOf(const Features& features) {
    Pixels pixels;
    for (const Keypoint& keypoint : features.keypoints)
        pixels.emplace(keypoint.position.x, keypoint.position.y);
    return pixels;
}

Image<std::uint8_t> readGrey(const std::string& path) {
    const Image<Rgba8> photo = readPhoto(path);
    Image<std::uint8_t> grey(photo.width, photo.height);
    for (std::size_t i = 0; i < grey.pixels.size(); ++i) grey.pixels[i] = photo.pixels[i].g;
    return grey;
}

/// Pixel centres are whole numbers here, as in OpenCV and the homographies.
struct Described {
    std::vector<cv::Point2f> points;
    cv::Mat descriptors;
};

Described describe(Backend& backend, const Image<std::uint8_t>& image, const FeatureOptions& options) {
    const Features features =
        findFeatures(backend, DeviceImage<std::uint8_t>(backend, image).view(), options);
    Described result;
    for (const Keypoint& keypoint : features.keypoints)
        result.points.emplace_back(keypoint.position.x - 0.5f, keypoint.position.y - 0.5f);
    std::vector<std::uint32_t> words = features.descriptors.download();
    result.descriptors =
        cv::Mat(int(result.points.size()), features.descriptorBits / 8, CV_8U, words.data()).clone();
    return result;
}

Described describe(cv::Feature2D& method, const Image<std::uint8_t>& image) {
    std::vector<cv::KeyPoint> keypoints;
    Described result;
    method.detectAndCompute(matOf(image), cv::noArray(), keypoints, result.descriptors);
    cv::KeyPoint::convert(keypoints, result.points);
    return result;
}

int correctMatches(const Described& first, const Described& second, const cv::Matx33d& secondFromFirst) {
    std::vector<cv::DMatch> matches;
    cv::BFMatcher(first.descriptors.type() == CV_8U ? cv::NORM_HAMMING : cv::NORM_L2, true)
        .match(first.descriptors, second.descriptors, matches);
    std::vector<cv::Point2f> expected;
    cv::perspectiveTransform(first.points, expected, secondFromFirst);
    return int(std::count_if(matches.begin(), matches.end(), [&](const cv::DMatch& match) {
        return cv::norm(expected[match.queryIdx] - second.points[match.trainIdx]) <= 3;
    }));
}

/// Of image 1 against images 2, 3 and 4.
template <class Describe>
int correctMatchesIn(const std::string& folder, const char* method, const Describe& describeImage) {
    const Described first = describeImage(readGrey(folder + "/img1.png"));
    int counts[3] = {};
    for (int i = 0; i < 3; ++i) {
        const std::string number = std::to_string(i + 2);
        cv::Matx33d secondFromFirst;
        std::ifstream file(folder + "/H1to" + number + "p");
        for (double& value : secondFromFirst.val) file >> value;
        counts[i] = correctMatches(first, describeImage(readGrey(folder + "/img" + number + ".png")),
                                   secondFromFirst);
    }
    qInfo("%s, %zu keypoints: %d + %d + %d", method, first.points.size(), counts[0], counts[1], counts[2]);
    return counts[0] + counts[1] + counts[2];
}

}  // namespace

class OpenCvTest : public QObject {
    Q_OBJECT
    const Image<std::uint8_t> image_ = synthetic::drawLeafImage({.width = 301, .height = 203, .noise = 4});

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void fastFindsTheSameCorners() {
        FETCH_BACKEND();
        const DeviceImage<std::uint8_t> image(backend, image_);
        for (const int threshold : {1, 10, 45})
            for (const bool suppress : {false, true}) {
                std::vector<cv::KeyPoint> corners;
                cv::FAST(matOf(image_), corners, threshold, suppress);
                Pixels expected;
                for (const cv::KeyPoint& corner : corners) expected.emplace(corner.pt.x, corner.pt.y);
                const Features features = findFeatures(backend, image.view(),
                                                       {.detector = DetectorKind::Fast,
                                                        .maxCount = 0,
                                                        .fastThreshold = threshold,
                                                        .fastSuppress = suppress});
                QCOMPARE_GT(expected.size(), 100U);
                QCOMPARE(features.keypoints.size(), expected.size());
                QVERIFY(pixelsOf(features) == expected);
            }
    }

    void harrisResponsesAgree() {
        FETCH_BACKEND();
        const DeviceImage<std::uint8_t> image(backend, image_);
        for (const auto& [radius, k] : {std::pair{1, 0.04f}, {2, 0.06f}, {4, 0.1f}}) {
            cv::Mat expected;
            cv::cornerHarris(matOf(image_), expected, 2 * radius + 1, 3, k);
            const Features features = findFeatures(backend, image.view(),
                                                   {.detector = DetectorKind::Harris,
                                                    .maxCount = 300,
                                                    .harrisK = k,
                                                    .harrisWindow = HarrisWindow::Box,
                                                    .harrisWindowRadius = radius,
                                                    .margin = 0});
            QCOMPARE(features.keypoints.size(), 300U);
            for (const auto& [position, scale, angle, response] : features.keypoints)
                QCOMPARE_LT(std::abs(response / expected.at<float>(int(position.y), int(position.x)) - 1),
                            1e-4);
        }
    }

    void convolutionsAgree() {
        FETCH_BACKEND();
        const DeviceImage<std::uint8_t> image(backend, image_);
        DeviceImage<float> result(backend, image.width, image.height);
        Image<float> weights(4, 7);
        Random random(1);
        for (float& weight : weights.pixels) weight = random.uniform(-1, 1);
        cv::Mat expected, floats;
        matOf(image_).convertTo(floats, CV_32F);

        convolve(backend, image.view(), DeviceImage<float>(backend, weights).view(), result.view());
        cv::filter2D(floats, expected, CV_32F, matOf(weights));
        QCOMPARE_LT(cv::norm(matOf(result.download()), expected, cv::NORM_INF), 1e-3);

        convolveSeparable(backend, image.view(), gaussianTaps(1.5f, 4), gaussianTaps(3, 9), result.view());
        cv::GaussianBlur(floats, expected, {9, 19}, 1.5, 3);
        QCOMPARE_LT(cv::norm(matOf(result.download()), expected, cv::NORM_INF), 1e-3);
    }

    void matchesAsWellOnRealPairs_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"graf", "boat"}) QTest::newRow(name) << name;
    }
    void matchesAsWellOnRealPairs() {
        FETCH_BACKEND();
        QFETCH(QString, name);
        const std::string folder = test::dataPath("pairs/" + name.toStdString());
        if (folder.empty()) QSKIP("No test data");
        constexpr int kCount = 2000;
        const auto ours = [&](const char* label, DetectorKind detector, DescriptorKind descriptor) {
            return correctMatchesIn(folder, label, [&](const auto& image) {
                return describe(backend, image, {detector, descriptor, kCount});
            });
        };
        const auto theirs = [&](const char* label, const cv::Ptr<cv::Feature2D>& method) {
            return correctMatchesIn(folder, label,
                                    [&](const auto& image) { return describe(*method, image); });
        };
        const int orb = ours("orb", DetectorKind::Orb, DescriptorKind::Orb);
        const int latch = ours("latch", DetectorKind::Orb, DescriptorKind::Latch);
        const int usual = ours("default", DetectorKind::Dog, DescriptorKind::Sift);
        const int theirOrb = theirs("OpenCV's ORB", cv::ORB::create(kCount));
        const int theirSift = theirs("OpenCV's SIFT", cv::SIFT::create(kCount));
        QCOMPARE_GE(orb, 0.95 * theirOrb);
        QCOMPARE_GT(latch, orb);
        QCOMPARE_GE(usual, 0.95 * theirSift);
    }
};
MAQUETTE_TEST(OpenCvTest)

}  // namespace maquette

#include "opencv_test.moc"
