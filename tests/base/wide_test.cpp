#include "core/base/image.h"
#include "core/base/random.h"
#include "core/base/wide_memory.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// Reads around its pixel in every way, and writes where a test holds.
struct Stir {
    ImageView<const float> floats;
    ImageView<const std::uint16_t> shorts;
    ImageView<const Vec3f> vectors;
    ImageView<Vec4f> result;

    template <class Pixels, class Real = typename Pixels::Real>
    void run(Pixels at) const {
        const Real own = at.read(floats);
        const IntOf<Real> number(at.readBeside(shorts, 2, -1));
        Vec3<Real> vector = at.readBeside(vectors, -3, 1);
        setWhere(own > 50, vector, nearestPixel(vectors, number - 20, at.column()));
        const Real beside = where(at.isIn(floats, 1, 1), at.readBeside(floats, 1, 1), -1.0f);
        at.write(result, {vector.x, vector.y - vector.z, beside, minOf(own, Real(number))}, own != 7);
    }
};

template <class T, class Draw>
Image<T> drawn(int width, const Draw& draw) {
    Image<T> image(width, 5);
    for (T& pixel : image.pixels) pixel = draw();
    return image;
}

template <int Step>
bool agreesWithOneLane(int width) {
    Random random(width);
    const auto number = [&] { return float(random.below(100)); };
    const auto floats = drawn<float>(width, number);
    const auto shorts = drawn<std::uint16_t>(width, [&] { return std::uint16_t(number()); });
    const auto vectors = drawn<Vec3f>(width, [&] { return Vec3f{number(), number(), number()}; });
    Image<Vec4f> one(width, floats.height), eight = one;
    for (int y = 0; y < floats.height; ++y) {
        for (int x = 0; x < width; x += Step)
            Stir{floats.view(), shorts.view(), vectors.view(), one.view()}.run(OnePixel{x, y});
        for (int x = 0; x < width; x += Step * kWideLanes)
            Stir{floats.view(), shorts.view(), vectors.view(), eight.view()}.run(EightPixels<Step>{x, y});
    }
    return std::memcmp(one.pixels.data(), eight.pixels.data(), one.pixels.size() * sizeof(Vec4f)) == 0;
}

class WideTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        if (!cpuHasAvx2()) QSKIP("No AVX2");
    }

    void eightPixelsGiveWhatOneDoesUpToEveryEdge() {
        for (const int width : {1, 7, 8, 9, 15, 16, 17, 43}) {
            QVERIFY(agreesWithOneLane<1>(width));
            QVERIFY(agreesWithOneLane<2>(width));
        }
    }

    void everyLensProjectsInLanesAsItDoesAlone() {
        Random random(2);
        Vec3f points[kWideLanes];
        for (Vec3f& point : points)
            point = {random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(1, 3)};
        const Lensf plain{
            .fx = 90, .fy = 95, .cx = 50, .cy = 40, .k1 = 0.1f, .p2 = 0.01f, .width = 100, .height = 80};
        Lensf fisheye = plain, rolling = plain;
        fisheye.model = LensModel::Fisheye;
        rolling.rolls = true;
        rolling.spin = {0, 0.1f, 0};
        for (const Lensf& lens : {plain, fisheye, rolling}) {
            Vec2f pixels[kWideLanes];
            EightElements{0}.write(pixels, pixelFor(lens, EightElements{0}.read(points)));
            for (int lane = 0; lane < kWideLanes; ++lane)
                QCOMPARE_LT(norm(pixels[lane] - lens.project(points[lane])), 1e-3f);
        }
    }
};
MAQUETTE_TEST(WideTest)

}  // namespace
}  // namespace maquette

#include "wide_test.moc"
