#include "tests/stereo/depth.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/stereo/patch_match.h"
#include "tests/stereo/capture.h"
#include "tests/support/deep_scene.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Capture;

/// A ball and a block on a slab, against a plain backdrop. Every other photo is upside down.
Capture stillLife(int count, int width) {
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 0, -0.1}, {1.3, 1.3, 0.1}), {.grain = 0.15f});
    scene.add(synthetic::sphere({0.15, 0.2, 0.25}, 0.25), {.color = {0.8f, 0.4f, 0.3f}, .grain = 0.1f});
    scene.add(synthetic::box({-0.3, -0.1, 0}, {0.25, 0.25, 0.3}, 30),
              {.color = {0.3f, 0.5f, 0.8f}, .grain = 0.1f});
    std::vector<synthetic::Camera> cameras;
    for (int i = 0; i < count; ++i) {
        const double angle = radians(12.0 * i);
        Rigid3d pose =
            synthetic::lookAt({2 * std::sin(angle), -2 * std::cos(angle), 1.2 + 0.2 * (i % 2)}, {0, 0, 0.1});
        if (i % 2 == 1) pose = Rigid3d{rotationFromAxisAngle(Vec3d{0, 0, kPi})} * pose;
        cameras.push_back({synthetic::centredLens(width, width * 3 / 4, 1.3 * width, -0.1), pose});
    }
    return {scene, cameras};
}

const Capture& largeCapture() {
    static const Capture capture = stillLife(5, 280);
    return capture;
}

const Capture& smallCapture() {
    static const Capture capture = stillLife(3, 133);
    return capture;
}

struct Grade {
    double coverage = 0;
    double onBackdrop = 0;  ///< The share of the backdrop's pixels that have a measured depth.
    double guessedOnBackdrop = 0;
    std::vector<float> errorsPx, normalErrorsDegrees;
};

/// Depth errors are counted in pixel widths.
Grade grade(const Capture& capture, int photo, const StereoMap& map) {
    const synthetic::Rendering truth = capture.truth(photo, map.camera);
    const std::vector<float> depths = map.depth.pixels.download();
    const std::vector<PixelDetail> details = map.details.pixels.download();
    Grade result;
    for (std::size_t i = 0; i < depths.size(); ++i) {
        const float expected = truth.depth.pixels[i];
        if (depths[i] > 0 && expected == 0)
            ++(details[i].measured() ? result.onBackdrop : result.guessedOnBackdrop);
        if (depths[i] == 0 || expected == 0) continue;
        result.errorsPx.push_back(std::abs(depths[i] - expected) * map.camera.fx / expected);
        const float cosine = dot(details[i].normal(), map.cameraFromWorld.rotation * truth.normals.pixels[i]);
        result.normalErrorsDegrees.push_back(degrees(std::acos(minOf(cosine, 1.0f))));
    }
    const auto backdrop = double(std::count(truth.depth.pixels.begin(), truth.depth.pixels.end(), 0.0f));
    result.coverage = double(result.errorsPx.size()) / (double(depths.size()) - backdrop);
    result.onBackdrop /= maxOf(backdrop, 1.0);
    result.guessedOnBackdrop /= maxOf(backdrop, 1.0);
    return result;
}

std::vector<Vec3f> cloudOf(Backend& backend, const Capture& capture) {
    const auto maps =
        test::findDepthMaps(backend, capture.model, capture.photos, {.quality = Quality::Draft});
    return test::fuseDepthMaps(backend, capture.model, maps).positions.download();
}

/// The first pass of photo 0, on photos that are used as they are.
struct FirstPass {
    std::vector<ViewPlan> plans = planViews(smallCapture().model, 8);
    std::vector<MatchingInput> inputs;

    explicit FirstPass(Backend& backend) {
        const SparseModel& model = smallCapture().model;
        for (const Image<Rgba8>& photo : smallCapture().photos) {
            const PhotoPose& pose = model.photos[inputs.size()];
            const Pinhole camera = synthetic::Camera{model.lenses[pose.lens], {}}.pinhole();
            inputs.push_back({std::make_shared<StereoPhoto>(
                makeStereoPhoto(backend, {backend, photo}, camera, pose.cameraFromWorld.as<float>()))});
        }
    }
    [[nodiscard]] PatchMatchSolver solver(Backend& backend) const {
        return {backend, plans[0], inputs[0], {inputs[plans[0].sources[0]], inputs[plans[0].sources[1]]},
                0,       {}};
    }
};

}  // namespace

class DepthTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void findsTheSurfaceAndFusesIt() {
        FETCH_BACKEND();
        const Capture& capture = largeCapture();
        const auto maps = test::findDepthMaps(backend, capture.model, capture.photos, {});
        const Grade middle = grade(capture, 2, *maps[2].map);
        QCOMPARE_GT(middle.coverage, 0.85);
        QCOMPARE_LT(middle.onBackdrop, 0.025);
        QCOMPARE_LT(middle.guessedOnBackdrop, 0.02);
        QCOMPARE_LT(quantile(middle.errorsPx, 0.5), 0.2f);
        QCOMPARE_LT(quantile(middle.errorsPx, 0.95), 1.5f);
        QCOMPARE_LT(quantile(middle.normalErrorsDegrees, 0.5), 4.0f);

        const DeviceCloud fused = test::fuseDepthMaps(backend, capture.model, maps);
        const Geometry cloud = download(fused);
        const std::vector<float> footprints = fused.footprints.download();
        std::vector<float> errorsPx, rises;
        for (std::size_t i = 0; i < footprints.size(); ++i) {
            if (cloud.deviations[i] < 0) continue;  // A guess.
            const auto heightAt = [&](Vec3f point) {
                return float(capture.scene.distance(point.as<double>())) / footprints[i];
            };
            const float height = heightAt(cloud.positions[i]);
            errorsPx.push_back(std::abs(height));
            rises.push_back(heightAt(cloud.positions[i] + cloud.normals[i] * footprints[i]) - height);
        }
        QCOMPARE_LT(quantile(errorsPx, 0.5), 0.12f);
        QCOMPARE_LT(quantile(errorsPx, 0.99), 2.0f);
        QCOMPARE_GT(quantile(rises, 0.1), 0.9f);  // Normals point out of the solids.
        // Five maps of one scene make little more than one map's worth of points.
        QCOMPARE_GT(errorsPx.size(), middle.errorsPx.size());
        QCOMPARE_LT(errorsPx.size(), 2 * middle.errorsPx.size());
        QCOMPARE_GE(quantile(fused.weights.download(), 0.5), 4.0f);
        QCOMPARE_LT(std::abs(quantile(footprints, 0.5) * maps[2].map->camera.fx - 2.1f), 0.3f);
    }

    void coversNearAndFar() {
        FETCH_BACKEND();
        static const Capture capture = [] {
            const std::vector<synthetic::Camera> row = test::deepCameras(7, 320, 240);
            return Capture(test::deepScene(), {row[0], row[2], row[4], row[6]});
        }();
        const auto maps =
            test::findDepthMaps(backend, capture.model, capture.photos, {.quality = Quality::Draft});
        std::vector<float> depths = maps[1].map->depth.pixels.download();
        std::erase(depths, 0.0f);
        const Grade result = grade(capture, 1, *maps[1].map);
        QCOMPARE_GT(result.coverage, 0.55);
        QCOMPARE_LT(quantile(result.errorsPx, 0.5), 0.4f);
        QCOMPARE_LT(quantile(depths, 0.01), 1.5f);
        QCOMPARE_GT(quantile(depths, 0.99), 40.0f);
    }

    void givesTheSameBytesOnAnyNumberOfThreads() {
        FETCH_BACKEND();
        const std::vector<Vec3f> first = cloudOf(backend, smallCapture());
        const ThreadLimit oneThread(1);
        QCOMPARE_GT(first.size(), 2000U);
        QVERIFY(first == cloudOf(backend, smallCapture()));
    }

    void leavesMaskedPixelsEmpty() {
        FETCH_BACKEND();
        Capture capture = smallCapture();
        Image<Rgba8>& photo = capture.photos[1];
        for (int y = 0; y < photo.height; ++y)
            for (int x = 0; x <= photo.width / 2; ++x) photo(x, y).a = 0;
        const Image<float> depth =
            test::findDepthMaps(backend, capture.model, capture.photos, {})[1].map->depth.download();
        int found[2] = {};
        for (int y = 0; y < depth.height; ++y)
            for (int x = 0; x < depth.width; ++x)
                found[x > depth.width / 2 ? 1 : 0] += depth(x, y) > 0 ? 1 : 0;
        QCOMPARE(found[0], 0);
        QCOMPARE_GT(found[1], 1000);
    }

    void countsThePixelsThatNoMaskHides() {
        Image<Rgba8> photo(100, 100);
        for (int y = 0; y < 100; ++y)
            for (int x = 0; x < 100; ++x)
                photo(x, y) =
                    x >= 10 && x < 50 && y >= 25 && y < 75 ? Rgba8{200, 200, 200, 255} : Rgba8{5, 5, 5, 255};
        QCOMPARE(unmaskedShare(photo, true), 0.2);
        QCOMPARE(unmaskedShare(photo, false), 1.0);
        for (int x = 0; x < 100; ++x) photo(x, 0).a = 0;
        QCOMPARE(unmaskedShare(photo, false), 0.99);
        for (int y = 0; y < 100; ++y)  // A loose mask leaves cloth around the subject.
            for (int x = 0; x < 100; ++x) photo(x, y).a = x >= 5 && x < 60 && y >= 15 && y < 85 ? 255 : 0;
        QCOMPARE(unmaskedShare(photo, true), 0.2);
    }

    void ignoresABlackCloth() {
        FETCH_BACKEND();
        Capture capture = smallCapture();
        for (Image<Rgba8>& photo : capture.photos) {
            for (int y = 0; y < photo.height; ++y) {
                for (int x = 0; x < photo.width; ++x) {
                    Rgba8& pixel = photo(x, y);
                    if (std::abs(x - photo.width / 2) > 20) pixel.r = pixel.g = pixel.b = pixel.g / 10;
                }
            }
        }
        const auto darkDepths = [&](bool mask) {
            const auto maps = test::findDepthMaps(backend, capture.model, capture.photos,
                                                  {.quality = Quality::Draft, .maskBlackCloth = mask});
            const Image<float> depth = maps[1].map->depth.download();
            int count = 0;
            for (int y = 0; y < depth.height; ++y)
                for (int x = 0; x < 40; ++x) count += depth(x, y) > 0 ? 1 : 0;
            return count;
        };
        QCOMPARE(darkDepths(true), 0);
        QCOMPARE_GT(darkDepths(false), 200);
    }

    void worksWithTwoPhotosOfUnlikeSizes() {
        FETCH_BACKEND();
        Capture capture = largeCapture();
        for (int photo = 2; photo < 5; ++photo) capture.model.photos[photo].placed = false;
        capture.photos[1] = smallCapture().photos[1];
        capture.model.lenses[1] = smallCapture().model.lenses[1];
        const auto maps = test::findDepthMaps(backend, capture.model, capture.photos, {});
        QVERIFY(maps[2].map == nullptr);
        const Grade result = grade(capture, 1, *maps[1].map);
        QCOMPARE_GT(result.coverage, 0.3);
        QCOMPARE_LT(quantile(result.errorsPx, 0.5), 1.0f);
    }

    void findsNothingInPlainOrUnrelatedPhotos() {
        FETCH_BACKEND();
        Capture capture = smallCapture();
        Random random(5);
        for (const int contrast : {1, 200}) {
            for (Image<Rgba8>& photo : capture.photos)
                for (Rgba8& pixel : photo.pixels)
                    pixel.r = pixel.g = pixel.b = std::uint8_t(random.below(contrast));
            QCOMPARE(cloudOf(backend, capture).size(), 0U);
        }
    }

    void showsEachSweepWithoutChangingTheResult() {
        FETCH_BACKEND();
        const FirstPass pass(backend);
        PatchMatchSolver watched = pass.solver(backend), unwatched = pass.solver(backend);
        std::vector<StepRecord> records;
        while (!watched.finished()) records.push_back(watched.step(Watch::Snapshots));
        unwatched.runToEnd();
        const std::vector<float> depths = unwatched.takeResult().depth.pixels.download();
        QVERIFY(watched.takeResult().depth.pixels.download() == depths);
        QCOMPARE(records.back().progress, 1.0f);
        QCOMPARE_LT(records.back().value("cost"), records.front().value("cost"));
        QVERIFY(records.back().snapshot->find("depth")->download<float>() == depths);
        QCOMPARE(records.back().snapshot->find("normals")->width, 34);
    }

    void takesANewSettingBetweenSteps() {
        FETCH_BACKEND();
        const FirstPass pass(backend);
        PatchMatchSolver usual = pass.solver(backend), changed = pass.solver(backend);
        QCOMPARE(changed.step(Watch::Steps).value("cost"), usual.step(Watch::Steps).value("cost"));
        changed.options().weights.smoothness = 1;
        QCOMPARE_GT(changed.step(Watch::Steps).value("cost"), usual.step(Watch::Steps).value("cost"));
    }
};
MAQUETTE_TEST(DepthTest)

}  // namespace maquette

#include "depth_test.moc"
