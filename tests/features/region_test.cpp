// A region is an image: a strided view gives the same bits as a packed copy, whatever lies around it.
#include "core/base/resample.h"
#include "core/features/convolution.h"
#include "core/synthetic/leaf_image.h"
#include "tests/features/fixtures.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::PoisonedRegion;

template <class Pixel>
Image<Pixel> randomImage(Random& random, int smallest, int largest) {
    const int width = smallest + random.below(largest - smallest),
              height = smallest + random.below(largest - smallest);
    return test::converted<Pixel>(
        synthetic::drawLeafImage({width, height, random.bits(), Mat3f::identity(), 3}));
}

template <class Pixel>
void checkFeatures(Backend& backend, Random& random, const FeatureOptions& options) {
    const Image<Pixel> image = randomImage<Pixel>(random, 70, 130);
    const Features packed = test::featuresOf(backend, image, options);
    QCOMPARE_GT(packed.keypoints.size(), 10U);
    QVERIFY(test::sameBits(findFeatures(backend, PoisonedRegion(backend, image, random).view(), options),
                           packed));
}

/// `filter(source, target)` must read only its source and write only its target.
template <class Source, class Target, class Filter>
void checkFilter(Backend& backend, Random& random, const Image<Source>& image, Vec2i size,
                 const Filter& filter) {
    const DeviceImage<Source> packed(backend, image);
    DeviceImage<Target> expected(backend, size.x, size.y);
    filter(packed.view(), expected.view());
    const PoisonedRegion source(backend, image, random);
    const PoisonedRegion target(backend, Image<Target>(size.x, size.y), random);
    filter(source.view(), target.view());
    QVERIFY(target.holds(expected.download()));
}

Taps randomTaps(Random& random) {
    Taps taps{.radius = random.below(Taps::kMaxRadius + 1)};
    for (int i = 0; i <= 2 * taps.radius; ++i) taps.weights[i] = random.uniform(-1, 1);
    return taps;
}

template <class Pixel>
void checkConvolutions(Backend& backend, Random& random, int largest) {
    const Image<Pixel> image = randomImage<Pixel>(random, 1, largest);
    const Taps alongX = randomTaps(random), alongY = randomTaps(random);
    checkFilter<Pixel, float>(
        backend, random, image, {image.width, image.height},
        [&](auto source, auto target) { convolveSeparable<Pixel>(backend, source, alongX, alongY, target); });
    const PoisonedRegion weights(backend, randomImage<float>(random, 1, 8), random);
    checkFilter<Pixel, float>(
        backend, random, image, {image.width, image.height},
        [&](auto source, auto target) { convolve<Pixel>(backend, source, weights.view(), target); });
}

}  // namespace

class RegionTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void everyDetectorWithEveryDescriptor() {
        FETCH_BACKEND();
        Random random(1);
        for (const auto detector :
             {DetectorKind::Dog, DetectorKind::Harris, DetectorKind::Fast, DetectorKind::Orb})
            for (const auto descriptor : {DescriptorKind::Sift, DescriptorKind::Sift1024, DescriptorKind::Orb,
                                          DescriptorKind::Latch}) {
                // The limit on the side has some images doubled, some reduced and some left alone.
                const FeatureOptions options{detector, descriptor, 100, 80 + random.below(200)};
                checkFeatures<std::uint8_t>(backend, random, options);
                checkFeatures<float>(backend, random, options);
                checkFeatures<Rgba8>(backend, random, options);
            }
    }

    void convolutions() {
        FETCH_BACKEND();
        Random random(2);
        for (const int largest : {2, 4, 8, 20, 20, 70, 70, 150, 150, 330, 330}) {
            checkConvolutions<std::uint8_t>(backend, random, largest);
            checkConvolutions<float>(backend, random, largest);
        }
    }

    void resampling() {
        FETCH_BACKEND();
        Random random(3);
        for (int round = 0; round < 8; ++round) {
            const Image<Rgba8> image = randomImage<Rgba8>(random, 1, 60);
            const Vec2i size = round < 2 ? Vec2i{image.width, image.height}
                                         : Vec2i{1 + random.below(50), 1 + random.below(50)};
            const auto resize = [&](auto source, auto target) { resizeByArea(backend, source, target); };
            const auto grey = [&](auto source, auto target) { toGrey(backend, source, target); };
            checkFilter<Rgba8, Rgba8>(backend, random, image, size, resize);
            checkFilter<float, float>(backend, random, randomImage<float>(random, 1, 60), size, resize);
            checkFilter<Rgba8, float>(backend, random, image, size, grey);
            checkFilter<Rgba8, std::uint8_t>(backend, random, image, size, grey);
        }
    }
};
MAQUETTE_TEST(RegionTest)

}  // namespace maquette

#include "region_test.moc"
