#include "core/stereo/undistort.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

/// Red and green tell the direction that each pixel looks in.
Vec2d shadeOf(Vec2d planePoint) {
    return planePoint * 150 + Vec2d{128, 128};
}

Image<Rgba8> photoThrough(const Lensd& lens) {
    Image<Rgba8> photo(lens.width, lens.height);
    for (int y = 0; y < lens.height; ++y) {
        for (int x = 0; x < lens.width; ++x) {
            const Vec2d shade = shadeOf(lens.unproject({x + 0.5, y + 0.5}));
            photo(x, y) = {std::uint8_t(std::lround(shade.x)), std::uint8_t(std::lround(shade.y)),
                           std::uint8_t((x + y) % 2 * 200)};
        }
    }
    return photo;
}

Lensd radialLens(double k1) {
    return {.fx = 150,
            .fy = 150,
            .cx = 78,
            .cy = 63,
            .k1 = k1,
            .width = 160,
            .height = 120,
            .model = LensModel::SimpleRadial};
}

}  // namespace

class UndistortTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void shrinksButNeverEnlarges() {
        QCOMPARE(undistortedCamera(radialLens(0), 800).width, 160);
        const Pinhole half = undistortedCamera(radialLens(0), 80);
        QCOMPARE(half.height, 60);
        QCOMPARE(half.fx, 75.0f);
        QCOMPARE(half.cx, 39.0f);
    }

    void straightensRaysAndDoesNotAlias() {
        FETCH_BACKEND();
        const Lensd lens = radialLens(-0.2);
        const Pinhole camera = undistortedCamera(lens, 80);
        const Image<Rgba8> result =
            undistort(backend, {backend, photoThrough(lens)}, lens, camera).download();
        for (int y = 1; y < camera.height - 1; ++y) {
            for (int x = 1; x < camera.width - 1; ++x) {
                const Vec2d shade = shadeOf({camera.ray(x, y).x, camera.ray(x, y).y});
                QCOMPARE_LT(norm(Vec2d{double(result(x, y).r), double(result(x, y).g)} - shade), 1.5);
                QCOMPARE_LE(std::abs(result(x, y).b - 100), 1);
            }
        }
    }

    void masksWhatThePhotoLacks() {
        FETCH_BACKEND();
        const Lensd lens = radialLens(0.3);
        Image<Rgba8> photo = photoThrough(lens);
        photo(78, 63).a = 0;
        const Image<Rgba8> result =
            undistort(backend, {backend, photo}, lens, undistortedCamera(lens, 160)).download();
        QCOMPARE(result(0, 0).a, 0);
        QCOMPARE(result(78, 63).a, 0);
        QCOMPARE(result(80, 63).a, 255);
    }
};
MAQUETTE_TEST(UndistortTest)

}  // namespace maquette

#include "undistort_test.moc"
