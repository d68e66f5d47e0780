#include "core/stereo/window.h"
#include "core/base/image.h"
#include "core/base/random.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/wide_matching.h"
#include "tests/support/test.h"

namespace maquette::stereo {
namespace {

/// One random picture in both layouts; the pairs are exposed differently.
struct Picture {
    Image<Texel> texels{40, 30};
    Image<LumaPair> pairs{40, 30};

    Picture() {
        Random random(3);
        for (Texel& texel : texels.pixels) texel = makeTexel(10'000 + 2 * random.below(3000), 128, 128);
        const auto exposed = [&](int x, int y) {
            return LumaPair(lumaOf(texels.view().clamped(x, y)) * 3 / 2 + 700);
        };
        for (int y = 0; y < pairs.height; ++y)
            for (int x = 0; x < pairs.width; ++x) pairs(x, y) = exposed(x, y) | exposed(x, y + 1) << 16;
    }
};

}  // namespace

class WindowTest : public QObject {
    Q_OBJECT
private slots:
    void matchesItselfWhateverTheExposure() {
        const Picture picture;
        const Window window(picture.texels.view(), OnePixel{20, 15}, {});
        const auto costAt = [&](Vec2f centre) {
            return window.cost(PlainSampler::sums(window, picture.pairs.view(), {centre, {1, 0}, {0, 1}}), 0);
        };
        QCOMPARE_LT(std::abs(costAt({20, 15})), 1e-4f);
        QCOMPARE_GT(costAt({22, 15}), 0.5f);
    }

    void avx2AgreesWithThePlainLoopAlsoOverTheBorder() {
#if defined(__x86_64__)
        if (!cpuHasAvx2()) QSKIP("No AVX2");
        const Picture picture;
        Random random(4);
        const auto draw = [&](float low, float high) {
            return Vec2f{random.uniform(low, high), random.uniform(low, high)};
        };
        const ImageView<const LumaPair> pairs = picture.pairs.view();
        const WideImage<LumaPair> source{&pairs.data, 0, pairs.width, pairs.height, int(pairs.rowPitch)};
        for (int trial = 0; trial < 40; ++trial) {
            const EightPixels<2> at{random.below(40 - 14), random.below(30)};
            Warp warps[kWideLanes];
            for (Warp& warp : warps) warp = {draw(-3, 43), draw(-2, 2), draw(-2, 2)};
            const WideWindow windows(picture.texels.view(), at, {});
            const WideFloat costs = windows.cost(windows.sums(source, EightElements{0}.read(warps), true), 1);
            for (int lane = 0; lane < kWideLanes; ++lane) {
                const Window window(picture.texels.view(), OnePixel{at.x + 2 * lane, at.y}, {});
                QCOMPARE_LT(
                    std::abs(costs[lane] - window.cost(PlainSampler::sums(window, pairs, warps[lane]), 1)),
                    0.005f);
            }
        }
#endif
    }

    void packedNormalsKeepTheirDirection() {
        Random random(5);
        for (int trial = 0; trial < 300; ++trial) {
            const Vec3f normal =
                normalized(Vec3f{random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(-1, 0)});
            PixelDetail detail;
            detail.setNormal(normal);
            QCOMPARE_LT(norm(detail.normal() - normal), radians(1.0f));
        }
    }
};
MAQUETTE_TEST(WindowTest)

}  // namespace maquette::stereo

#include "window_test.moc"
