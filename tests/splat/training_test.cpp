#include <cstring>

#include "core/base/directions.h"
#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/splat/trainer.h"
#include "tests/splat/scenes.h"
#include "tests/support/test.h"

namespace maquette::test {
namespace {

constexpr int kViews = 12, kWidth = 56, kHeight = 44;

/// A spotted ball from twelve places along an arc, two of which are held out. Its cloud is rough and grey.
struct Capture {
    explicit Capture(Backend& device) : backend(device) {
        constexpr int kSpots = 500, kPoints = 3000;
        SplatList truth = randomSplats(kSpots, 0.08f, 0, 3);
        for (int i = 0; i < kSpots; ++i) truth.splats[i].position = spreadDirection(i, kSpots);
        for (int view = 0; view < kViews; ++view) {
            const Vec3f turn{0.15f * float(view % 2), 0.1f * float(view), 0};
            views.push_back({cameraAround(turn, 3.2f, kWidth, kHeight), view % 5 == 3});
            photos.push_back(pictureOf(cpu(), truth, views.back().camera).download());
        }
        std::vector<Vec3f> normals, positions;
        for (int i = 0; i < kPoints; ++i) {
            normals.push_back(spreadDirection(i, kPoints));
            positions.push_back(normals.back() * Random(3, i).uniform(0.98f, 1.06f));
        }
        cloud = {{backend, positions},
                 {backend, normals},
                 {backend, std::vector<Rgba8>(kPoints, {128, 128, 128})},
                 {backend, std::vector(kPoints, 0.04f)}};
    }

    [[nodiscard]] std::unique_ptr<SplatTrainer> trainer() const {
        return std::make_unique<SplatTrainer>(
            cloud, views,
            [this](int view) { return std::make_shared<DeviceImage<Rgba8>>(backend, photos[view]); },
            options);
    }
    [[nodiscard]] SplatScene train() const {
        const auto solver = trainer();
        solver->runToEnd();
        return solver->takeScene();
    }
    [[nodiscard]] double scoreOf(const SplatScene& scene, int view) const {
        const auto drawn = pictureOf(backend, scene.download(), views[view].camera, scene.exposures[view]);
        return splat::psnrOf(drawn, {backend, photos[view]}).value_or(0);
    }

    Backend& backend;
    std::vector<SplatView> views;
    std::vector<Image<Rgba8>> photos;
    DeviceCloud cloud;
    SplatOptions options{.iterations = 300, .maxCount = 2400};
};

std::string bytesOf(const SplatScene& scene) {
    std::string bytes;
    const auto add = [&](const auto& values) {
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    };
    add(scene.splats.download());
    add(scene.colors.download());
    add(scene.exposures);
    return bytes;
}

class SplatTrainingTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { addBackendRows(); }

    void learnsViewsThatItNeverSaw() {
        FETCH_BACKEND();
        const Capture capture(backend);
        const auto trainer = capture.trainer();
        std::vector<StepRecord> steps;
        while (!trainer->finished()) steps.push_back(trainer->step(Watch::Snapshots));
        const SplatScene scene = trainer->takeScene();
        QCOMPARE(steps[0].phase, "seed");
        QCOMPARE(steps[1].phase, "survey");
        QCOMPARE_LT(steps.back().value("loss"), steps[2].value("loss") / 4);
        QCOMPARE_GT(steps.back().value("psnr"), steps[2].value("psnr") + 5);
        QCOMPARE_GT(steps.back().value("splats"), steps[1].value("splats"));
        QCOMPARE(splatsIn(*steps.back().snapshot).splats.size, scene.splats.size());
        for (const StepRecord& step : steps) QCOMPARE_LE(step.value("splats"), capture.options.maxCount);
        QCOMPARE_GT(std::min(capture.scoreOf(scene, 3), capture.scoreOf(scene, 8)), 29);
        for (const Splat& one : scene.splats.download()) {
            std::array sizes{one.logScale.x, one.logScale.y, one.logScale.z};
            std::ranges::sort(sizes);
            QCOMPARE_LT(std::exp(sizes[2] - sizes[1]), 12);  // No needles.
        }
    }

    void findsEachExposureAndGuessesThoseHeldOut() {
        FETCH_BACKEND();
        Capture capture(backend);
        const auto gainOf = [](int view) { return 0.55f + 0.04f * float(view); };
        for (int view = 0; view < kViews; ++view)
            for (Rgba8& pixel : capture.photos[view].pixels)
                for (std::uint8_t* value : {&pixel.r, &pixel.g, &pixel.b})
                    *value = std::uint8_t(float(*value) * gainOf(view));
        capture.photos[6].pixels = [&] {  // No change of viewpoint explains this one.
            std::vector<Rgba8> pixels = capture.photos[6].pixels;
            for (Rgba8& pixel : pixels) pixel.g = std::uint8_t(pixel.g * 4 / 5);
            return pixels;
        }();
        const SplatScene scene = capture.train();
        const auto green = [&](int view) { return scene.exposures[view].of(0.4f, 1); };
        QCOMPARE_LT(std::abs(2 * green(6) / (green(5) + green(7)) - 0.8f), 0.05f);
        QVERIFY(green(2) < green(8) && green(3) < green(9));
        QCOMPARE_GT(
            std::min({capture.scoreOf(scene, 3), capture.scoreOf(scene, 6), capture.scoreOf(scene, 8)}), 29);
    }

    void takesNothingFromPhotosHeldOutOrPixelsMasked() {
        FETCH_BACKEND();
        Capture capture(backend);
        capture.options.iterations = 60;
        for (int x = 10; x < 30; ++x)
            for (int y = 12; y < 25; ++y) capture.photos[1](x, y).a = 0;
        const std::string before = bytesOf(capture.train());
        for (Rgba8& pixel : capture.photos[1].pixels) pixel.r = pixel.a == 0 ? 255 : pixel.r;
        capture.photos[3] = capture.photos[8] = Image<Rgba8>(kWidth, kHeight, {255, 0, 255});
        QVERIFY(bytesOf(capture.train()) == before);
        capture.photos[2](20, 20).r ^= 128;
        QVERIFY(bytesOf(capture.train()) != before);
    }

    void resumesToTheSameBytesOnAnyNumberOfThreads() {
        FETCH_BACKEND();
        Capture capture(backend);
        capture.options.iterations = 110;
        const std::string whole = bytesOf(capture.train());
        const ThreadLimit one(1);
        const auto first = capture.trainer(), second = capture.trainer();
        while (first->step(Watch::Snapshots).value("iteration") < 40) continue;
        second->resume(first->checkpoint());
        second->runToEnd();
        QVERIFY(bytesOf(second->takeScene()) == whole);
    }

    void paintsNoRoomAroundASubjectThatTurned() {
        FETCH_BACKEND();
        Capture capture(backend);
        capture.options.hasTurned = true;
        for (Image<Rgba8>& photo : capture.photos)  // A pole that stays with the camera.
            for (int y = 0; y < kHeight; ++y) photo(3, y) = photo(4, y) = {255, 255, 255};
        const SplatScene scene = capture.train();
        int sky = 0;
        for (const Splat& one : scene.splats.download()) {
            sky += scene.sky.holds(one.position) ? 1 : 0;
            QVERIFY(scene.sky.holds(one.position) || norm(one.position) < 1.15f);
        }
        QCOMPARE(sky, 256);
        for (int x = 0; x < 12; ++x)
            for (int y = 0; y < kHeight; ++y) capture.photos[3](x, y).a = 0;
        QCOMPARE_GT(capture.scoreOf(scene, 3), 20);
    }

    void leavesOutTheSkyIfTheMasksHideIt() {
        FETCH_BACKEND();
        Capture capture(backend);
        capture.options.iterations = 20;
        const auto skyCount = [&] {
            const SplatScene scene = capture.train();
            return std::ranges::count_if(scene.splats.download(),
                                         [&](const Splat& one) { return scene.sky.holds(one.position); });
        };
        QCOMPARE_GE(skyCount(), 250);
        constexpr float kBallSlope = 0.36f;
        const Pinhole& camera = capture.views[0].camera.pinhole;
        for (Image<Rgba8>& photo : capture.photos)
            for (int y = 0; y < kHeight; ++y)
                for (int x = 0; x < kWidth; ++x)
                    photo(x, y).a = norm(camera.ray(x, y) - Vec3f{0, 0, 1}) > kBallSlope ? 0 : 255;
        QCOMPARE(skyCount(), 0);
    }
};
MAQUETTE_TEST(SplatTrainingTest)

}  // namespace
}  // namespace maquette::test

#include "training_test.moc"
