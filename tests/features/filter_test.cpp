#include <numeric>

#include "core/base/resample.h"
#include "core/features/convolution.h"
#include "core/synthetic/leaf_image.h"
#include "tests/features/fixtures.h"
#include "tests/support/test.h"

namespace maquette {

class FilterTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void weightsAreNotFlippedAndEdgesMirror() {
        FETCH_BACKEND();
        Image<float> ramp(4, 1);
        ramp.pixels = {1, 2, 4, 8};
        const DeviceImage<float> source(backend, ramp);
        DeviceImage<float> target(backend, 4, 1);
        convolveSeparable(backend, source.view(), {1, {1, 10, 100}}, {}, target.view());
        QCOMPARE(target.pixels.download(), (std::vector<float>{212, 421, 842, 484}));
    }

    void separableEqualsGeneral() {
        FETCH_BACKEND();
        const DeviceImage<std::uint8_t> image(backend,
                                              synthetic::drawLeafImage({.width = 259, .height = 113}));
        DeviceImage<float> separable(backend, 259, 113), general(backend, 259, 113);
        for (const auto& [sigmaX, sigmaY] :
             {std::pair{0.5f, 1.0f}, {1.5f, 0.3f}, {1.9f, 1.2f}, {0.7f, 2.4f}, {3, 1}, {5, 2}}) {
            const Taps alongX = gaussianTaps(sigmaX), alongY = gaussianTaps(sigmaY);
            Image<float> weights(2 * alongX.radius + 1, 2 * alongY.radius + 1);
            for (int y = 0; y < weights.height; ++y)
                for (int x = 0; x < weights.width; ++x) weights(x, y) = alongX.weights[x] * alongY.weights[y];
            convolveSeparable(backend, image.view(), alongX, alongY, separable.view());
            convolve(backend, image.view(), DeviceImage<float>(backend, weights).view(), general.view());
            const std::vector<float> a = separable.pixels.download(), b = general.pixels.download();
            for (std::size_t i = 0; i < a.size(); ++i) QCOMPARE_LT(std::abs(a[i] - b[i]), 2e-3);
        }
    }

    void resizingAveragesWhatEachPixelCovers() {
        FETCH_BACKEND();
        Image<float> row(3, 1);
        row.pixels = {0, 30, 90};
        DeviceImage<float> smaller(backend, 2, 1);
        resizeByArea(backend, DeviceImage<float>(backend, row).view(), smaller.view());
        QCOMPARE(smaller.download()(0, 0), 10.0f);
        QCOMPARE(smaller.download()(1, 0), 70.0f);

        Image<Rgba8> colors(4, 1);
        colors.pixels = {{10, 0, 200, 255}, {20, 100, 0, 255}, {0, 0, 0, 0}, {8, 8, 8, 255}};
        DeviceImage<Rgba8> halved(backend, 2, 1);
        resizeByArea(backend, DeviceImage<Rgba8>(backend, colors).view(), halved.view());
        QVERIFY(halved.pixels.download() == (std::vector<Rgba8>{{15, 50, 100, 255}, {4, 4, 4, 0}}));
    }
};
MAQUETTE_TEST(FilterTest)

}  // namespace maquette

#include "filter_test.moc"
