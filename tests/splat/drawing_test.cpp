#include <algorithm>
#include <numeric>

#include "core/base/directions.h"
#include "core/splat/loss.h"
#include "tests/splat/scenes.h"
#include "tests/support/test.h"

namespace maquette::test {
namespace {

/// Every splat at every pixel, from the textbook's formulas, in doubles.
Image<Vec3d> plainPicture(const SplatList& list, const SplatCamera& camera) {
    const Pinhole& lens = camera.pinhole;
    const auto inCamera = [&](int i) { return camera.cameraFromWorld * list.splats[i].position; };
    std::vector<int> order(list.splats.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return inCamera(a).z > inCamera(b).z; });
    Image<Vec3d> image(lens.width, lens.height);
    for (const int i : order) {
        const Splat& one = list.splats[i];
        const Vec3d p = inCamera(i).as<double>(), log = one.logScale.as<double>();
        const Mat3d scale{{{std::exp(log.x), 0, 0}, {0, std::exp(log.y), 0}, {0, 0, std::exp(log.z)}}};
        const Mat3d jacobian{
            {Vec3d{1, 0, -p.x / p.z} * (lens.fx / p.z), Vec3d{0, 1, -p.y / p.z} * (lens.fy / p.z), {}}};
        const Mat3d root =
            jacobian * (camera.cameraFromWorld.rotation * rotationFromQuaternion(one.rotation)).as<double>() *
            scale;
        const Mat3d sharp = root * transposed(root);
        const double a = sharp(0, 0) + 0.3, b = sharp(0, 1), c = sharp(1, 1) + 0.3, area = a * c - b * b;
        const double peak = one.opacity() * std::sqrt((sharp(0, 0) * sharp(1, 1) - b * b) / area);
        const Vec3d color =
            splat::colorSeen(list.colors[i], normalized(one.position - camera.cameraFromWorld.centre()))
                .as<double>();
        const Vec2f centre = lens.project(inCamera(i));
        for (int y = 0; y < lens.height; ++y) {
            for (int x = 0; x < lens.width; ++x) {
                const double dx = x + 0.5 - centre.x, dy = y + 0.5 - centre.y;
                const double power = (c * dx * dx - 2 * b * dx * dy + a * dy * dy) / (2 * area);
                const double alpha = power > 6 ? 0 : std::min(0.99, peak * std::exp(-power));
                if (alpha >= 1.0 / 255) image(x, y) += (color - image(x, y)) * alpha;
            }
        }
    }
    return image;
}

/// A few splats so wide that none ends within the picture, since the end is a step that has no derivative.
struct Trial {
    explicit Trial(Backend& device) : backend(device), painter(device), loss(device) {
        Image<Rgba8> wanted = pictureOf(backend, randomSplats(60, 0.3f, 0), camera).download();
        for (Rgba8& pixel : wanted.pixels) pixel.b = 250;  // No difference is near the kink at zero.
        for (Rgba8& pixel : wanted.pixels) pixel.r /= 8, pixel.g /= 8;
        for (int x = 5; x < 12; ++x) wanted(x, 7).a = 0;
        photo = {backend, wanted};
        for (Splat& one : list.splats) one.logScale = one.logScale * 0.6f + Vec3f{0.9f, 0.9f, 0.9f};
        list.splats[0].position = inverse(camera.cameraFromWorld) * Vec3f{3.4f, 0, 4};  // Beside the frame.
        list.splats[0].logScale = {1.2f, 1.5f, 1};
    }

    splat::SumLoss::Sum total() {
        painter.draw(sceneOf(backend, list).spans(), camera, {0.4f, 0.5f, 0.1f});
        const Buffer<SplatExposure> exposures(backend, std::vector{exposure});
        loss.measure({painter.image(), std::as_const(photo).view(), exposures.span().data});
        return loss.total().downloadOne(0);
    }

    /// Of the loss, by what `change` does with a small amount.
    template <class Change>
    float difference(const Change& change) {
        constexpr float kStep = 0.04f;
        const auto lossAfter = [&](float amount) {
            const auto before = std::pair{list, exposure};
            change(amount);
            const float value = total()[splat::SumLoss::kLoss];
            std::tie(list, exposure) = before;
            return value;
        };
        return (lossAfter(kStep) - lossAfter(-kStep)) / (2 * kStep);
    }

    Backend& backend;
    SplatPainter painter;
    splat::PhotoLoss loss;
    SplatCamera camera = cameraAround({0.3f, -0.5f, 0.2f}, 4, 37, 21);
    SplatList list = randomSplats(5, 1, 0, -0.7f);
    SplatExposure exposure{{0.9f, 1.1f, 0.8f}, {0.02f, -0.01f, 0.03f}};
    DeviceImage<Rgba8> photo;
};

class SplatDrawingTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { addBackendRows(); }

    void drawsAsTheTextbookDoes_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<float>("size");
        QTest::addColumn<int>("width");
        QTest::addRow("one") << 1 << 0.3f << 50;
        QTest::addRow("large") << 300 << 0.15f << 83;
        QTest::addRow("finer than a pixel") << 3000 << 0.015f << 70;
        QTest::addRow("a crowded tile") << 11'000 << 0.03f << 15;
    }
    void drawsAsTheTextbookDoes() {
        FETCH_BACKEND();
        QFETCH(int, count);
        QFETCH(float, size);
        QFETCH(int, width);
        const SplatList list = randomSplats(count, size, 0.1f, 1);
        const SplatCamera camera = cameraAround({0.2f, 0.7f, -0.1f}, 4.5f, width, width * 4 / 5);
        const Image<Rgba8> drawn = pictureOf(backend, list, camera).download();
        const Image<Vec3d> expected = plainPicture(list, camera);
        double worst = 0, brightest = 0;
        for (std::size_t i = 0; i < drawn.pixels.size(); ++i) {
            const Vec3d wanted = lowest(expected.pixels[i], Vec3d{1, 1, 1});
            worst = std::max(worst, norm(splat::colorOf(drawn.pixels[i]).as<double>() - wanted));
            brightest = std::max(brightest, wanted.x);
        }
        QCOMPARE_GT(brightest, 0.1);
        QCOMPARE_LT(worst, 2.0 / 255);
    }

    void drawsNothingOfWhatIsBehindTheCamera() {
        FETCH_BACKEND();
        for (const int count : {0, 50}) {
            const Image<Rgba8> drawn =
                pictureOf(backend, randomSplats(count, 0.2f, 0), cameraAround({}, -3, 20, 20)).download();
            QCOMPARE(std::ranges::count(drawn.pixels, Rgba8{}), 400);
        }
    }

    void harmonicsAreOrthonormal() {
        constexpr int kDirections = 4000, kTerms = SplatColor::kTerms;
        double products[kTerms][kTerms] = {};
        for (int i = 0; i < kDirections; ++i) {
            SplatColor basis;
            for (int quarter = 0; quarter < splat::kQuarters; ++quarter)
                splat::quarterOf(basis, 0, quarter) =
                    splat::harmonicsOf(spreadDirection(i, kDirections), quarter);
            for (int a = 0; a < kTerms; ++a)
                for (int b = 0; b < kTerms; ++b)
                    products[a][b] += basis.terms[0][a] * basis.terms[0][b] * 4 * kPi / kDirections;
        }
        for (int a = 0; a < kTerms; ++a)
            for (int b = 0; b < kTerms; ++b) QCOMPARE_LT(std::abs(products[a][b] - (a == b ? 1 : 0)), 1e-3);
    }

    void looksTheSameFromACameraThatMovedWithIt() {
        FETCH_BACKEND();
        SplatList list = randomSplats(200, 0.15f, 0.3f);
        SplatCamera camera = cameraAround({0.5f, 0.1f, 0}, 4, 64, 48);
        const DeviceImage<Rgba8> before = pictureOf(backend, list, camera);
        const Similarity motion{7, rotationFromAxisAngle(Vec3d{1.1, -0.4, 2}), {3, -20, 5}};
        transform(list, motion);
        camera.cameraFromWorld = movedCamera(camera.cameraFromWorld.as<double>(), motion).as<float>();
        QCOMPARE_GT(splat::psnrOf(pictureOf(backend, list, camera), before).value_or(0), 60);
    }

    void gradientsEqualFiniteDifferences() {
        FETCH_BACKEND();
        Trial trial(backend);
        const splat::SumLoss::Sum total = trial.total();
        Buffer<splat::SpriteSums> buffer(backend, std::vector<splat::SpriteSums>(trial.list.splats.size()));
        trial.painter.takeBack(trial.loss.gradient(), buffer);
        const std::vector<splat::SpriteSums> sums = buffer.download();
        QStringList wrong;
        auto compare = [&wrong, number = 0](float derived, float differenced) mutable {
            // The loss is a sum of floats, whose rounding leaves about 0.005 in a difference.
            if (++number; !(std::abs(derived - differenced) < 0.01f + 0.005f * std::abs(differenced)))
                wrong << QString("slope %1 is %2, not %3").arg(number).arg(derived).arg(differenced);
        };
        float steepest = 0;
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const auto one = [&]() -> Splat& { return trial.list.splats[i]; };
            const splat::SplatGradient by =
                splat::Projection(one(), trial.camera).gradient(one(), trial.camera, sums[i]);
            compare(by.logit, trial.difference([&](float step) { one().logit += step; }));
            for (int k = 0; k < 3; ++k) {
                compare(by.position[k], trial.difference([&](float step) { one().position[k] += step; }));
                compare(by.logScale[k], trial.difference([&](float step) { one().logScale[k] += step; }));
                compare(by.turn[k], trial.difference([&](float step) {
                    Vec3f turn;
                    turn[k] = step;
                    one().rotation = splat::turnedBy(one().rotation, turn);
                }));
                const Vec3f direction = normalized(one().position - trial.camera.cameraFromWorld.centre());
                for (int quarter = 0; quarter < splat::kQuarters; ++quarter)
                    compare(sums[i][splat::kRed + k] * splat::harmonicsOf(direction, quarter).x,
                            trial.difference(
                                [&](float step) { trial.list.colors[i].terms[k][4 * quarter] += step; }));
                steepest = std::max(steepest, std::abs(by.turn[k]));
            }
        }
        QCOMPARE_GT(steepest, 0.2f);  // Far above the tolerance.
        for (int k = 0; k < 3; ++k) {
            compare(total[splat::SumLoss::kByGain + k],
                    trial.difference([&](float step) { trial.exposure.gain[k] += step; }));
            compare(total[splat::SumLoss::kByOffset + k],
                    trial.difference([&](float step) { trial.exposure.offset[k] += step; }));
        }
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong.join("; ")));
    }

    /// Lists longer than a warp, small splats, and pixels that finish early.
    void sumsOfACrowdAgreeWithTheProcessorAndRepeat() {
        FETCH_BACKEND();
        const SplatList list = randomSplats(4000, 0.06f, 0.1f, 1);
        const SplatCamera camera = cameraAround({}, 3, 75, 52);
        const auto sumsOn = [&](Backend& device) {
            SplatPainter painter(device);
            painter.draw(sceneOf(device, list).spans(), camera);
            const DeviceImage<Vec4f> gradient(device, Image<Vec4f>(75, 52, {0.3f, -0.2f, 0.5f, 1}));
            Buffer<splat::SpriteSums> sums(device, std::vector<splat::SpriteSums>(list.splats.size()));
            painter.takeBack(gradient.view(), sums);
            return sums.download();
        };
        const auto own = sumsOn(backend), again = sumsOn(backend), reference = sumsOn(cpu());
        for (int sum = 0; sum < splat::kSpriteSumCount; ++sum) {
            double error = 0, size = 0;
            for (std::size_t i = 0; i < own.size(); ++i) {
                QCOMPARE(own[i].values[sum], again[i].values[sum]);
                error += square(own[i][sum] - reference[i][sum]);
                size += square(reference[i][sum]);
            }
            QCOMPARE_LT(error, 1e-5 * size);
        }
    }
};
MAQUETTE_TEST(SplatDrawingTest)

}  // namespace
}  // namespace maquette::test

#include "drawing_test.moc"
