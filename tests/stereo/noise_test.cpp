#include "core/base/random.h"
#include "core/stereo/stereo_photo.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// A shaded wall on the left `bareShare` of the photo, and a rough pattern beside it.
float noiseFound(Backend& backend, float deviation, float bareShare, float wallGrey = 120) {
    constexpr Pinhole kCamera{300, 300, 160, 120, 320, 240};
    Image<Rgba8> photo(kCamera.width, kCamera.height);
    Random random(1);
    for (int y = 0; y < photo.height; ++y) {
        for (int x = 0; x < photo.width; ++x) {
            const bool isBare = float(x) < bareShare * float(photo.width);
            const float grey = isBare ? wallGrey + 0.1f * float(y) : random.uniform(40, 200);
            const auto value = std::uint8_t(std::rint(minOf(grey + deviation * random.normal(), 255.0f)));
            photo(x, y) = {value, value, value};
        }
    }
    return makeStereoPhoto(backend, {backend, photo}, kCamera, {}).noise;
}

}  // namespace

class NoiseTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void aBareWallShowsThePhotosNoise() {
        FETCH_BACKEND();
        for (const float deviation : {0.2f, 0.4f}) {
            const float withRounding = std::sqrt(square(deviation) + 1.0f / 12);
            QCOMPARE_LT(std::abs(noiseFound(backend, deviation, 0.35f) - withRounding), 0.06f);
        }
    }

    void textureAndClippedPartsDoNot() {
        FETCH_BACKEND();
        QCOMPARE(noiseFound(backend, 0.2f, 0), 0.6f);
        QCOMPARE(noiseFound(backend, 0.2f, 0.5f, 300), 0.6f);
    }
};
MAQUETTE_TEST(NoiseTest)

}  // namespace maquette

#include "noise_test.moc"
