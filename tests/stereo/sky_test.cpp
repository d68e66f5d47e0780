#include "core/stereo/sky.h"

#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Pinhole kCamera{150, 150, 80, 60, 160, 120};
constexpr int kSkyline = 40;
constexpr Rgba8 kBlue{110, 150, 220};

/// A plain band above a speckled facade with one blue window, as a level camera sees it.
Image<float> marked(Backend& backend, Rgba8 band, float bandDepth, float pitch = 0) {
    Image<Rgba8> photo(kCamera.width, kCamera.height);
    Image<float> depth(kCamera.width, kCamera.height, 5);
    Random random(1);
    for (int y = 0; y < photo.height; ++y) {
        for (int x = 0; x < photo.width; ++x) {
            const bool isWindow = y > kSkyline + 5 && y < kSkyline + 18 && x > 60 && x < 100;
            photo(x, y) = y < kSkyline ? band
                          : isWindow   ? kBlue
                                       : Rgba8{std::uint8_t(random.below(200)), 60, 40};
            if (y < kSkyline - 3 || isWindow) depth(x, y) = bandDepth;  // Stereo overshoots a skyline.
        }
    }
    const Rigid3f cameraFromWorld{rotationFromAxisAngle(Vec3f{float(kPi / 2) + pitch, 0, 0})};
    DeviceImage<float> result(backend, depth);
    markSky(backend, makeStereoPhoto(backend, {backend, photo}, kCamera, cameraFromWorld), result.view());
    return result.download();
}

}  // namespace

class SkyTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void blueAndWhiteSkiesAreMarkedUpToTheSkyline() {
        FETCH_BACKEND();
        for (const Rgba8 sky : {kBlue, Rgba8{250, 250, 250}}) {
            const Image<float> depth = marked(backend, sky, 0);
            QCOMPARE(depth(10, 5), kSkyDepth);
            QCOMPARE(depth(80, kSkyline - 1), kSkyDepth);
            QCOMPARE(depth(80, kSkyline), 5.0f);
            QCOMPARE(depth(80, kSkyline + 10), 0.0f);
        }
    }

    void theBrightTopOfABareWallIsNot() {
        FETCH_BACKEND();
        Image<Rgba8> photo(kCamera.width, kCamera.height);
        for (int y = 0; y < photo.height; ++y) {
            const auto grey = std::uint8_t(230 - y);
            for (int x = 0; x < photo.width; ++x) photo(x, y) = {grey, grey, grey};
        }
        const Rigid3f level{rotationFromAxisAngle(Vec3f{float(kPi / 2), 0, 0})};
        DeviceImage<float> depth(backend, Image<float>(kCamera.width, kCamera.height, 0));
        markSky(backend, makeStereoPhoto(backend, {backend, photo}, kCamera, level), depth.view());
        QCOMPARE(depth.download()(80, 5), 0.0f);
    }

    void wallsAndWaterAreNot() {
        FETCH_BACKEND();
        QCOMPARE(marked(backend, kBlue, 6)(10, 5), 6.0f);
        QCOMPARE(marked(backend, {190, 160, 110}, 0)(10, 5), 0.0f);
        QCOMPARE(marked(backend, kBlue, 0, 1)(10, 5), 0.0f);
    }
};
MAQUETTE_TEST(SkyTest)

}  // namespace maquette

#include "sky_test.moc"
