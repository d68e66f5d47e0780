#include "core/io/image_file.h"
#include "core/io/mask_file.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// With one value in each third, from the left.
template <class T>
Image<T> thirds(T left, T middle, T right) {
    Image<T> image(60, 40);
    for (int y = 0; y < 40; ++y)
        for (int x = 0; x < 60; ++x) image(x, y) = x < 20 ? left : x < 40 ? middle : right;
    return image;
}

constexpr Rgba8 kBlack{0, 0, 0, 255}, kWhite{255, 255, 255, 255}, kClear{0, 0, 0, 0};

}  // namespace

class MaskTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    /// Which thirds are kept, such as "011".
    std::string keptOf(const char* name) {
        const Image<std::uint8_t> mask =
            readMaskFile(scratch_ / name, {.width = 120, .height = 80}, MaskFrame::Stored);
        std::string kept;
        for (const int x : {10, 30, 50}) kept += mask(x, 20) == 255 ? '1' : '0';
        return kept;
    }
    template <class T>
    std::string keptOf(const Image<T>& image, const char* name = "mask.png") {
        writePng(scratch_ / name, image);
        return keptOf(name);
    }

private slots:
    void everyProgramsValuesAreUnderstood() {
        QCOMPARE(keptOf(thirds<std::uint8_t>(0, 255, 255)), "011");
        QCOMPARE(keptOf(thirds<std::uint8_t>(0, 1, 1)), "011");
        QCOMPARE(keptOf(thirds<std::uint8_t>(3, 0, 255)), "101");
        QCOMPARE(keptOf(thirds<std::uint8_t>(1, 1, 1)), "111");
        QCOMPARE(keptOf(thirds<std::uint8_t>(0, 0, 0)), "000");
        QCOMPARE(keptOf(thirds<std::uint8_t>(40, 220, 40)), "010");
        QCOMPARE(keptOf(thirds<std::uint16_t>(0, 1, 2)), "011");
        QCOMPARE(keptOf(thirds<std::uint16_t>(0, 65535, 0)), "010");
        QCOMPARE(keptOf(thirds<Rgba8>(kBlack, {128, 0, 0, 255}, {0, 0, 128, 255})), "011");
        QCOMPARE(keptOf(thirds<std::uint8_t>(0, 255, 0), "dynamic_mask_a.png"), "101");
        writeJpeg(scratch_ / "mask.jpg", thirds(kBlack, kWhite, kBlack), {.quality = 40});
        QCOMPARE(keptOf("mask.jpg"), "010");
    }

    void aMatteIsCutAtItsHalf() {
        Image<std::uint8_t> matte = thirds<std::uint8_t>(2, 255, 100);
        for (int x = 0; x < 60; ++x) matte(x, 0) = std::uint8_t(4 * x);
        QCOMPARE(keptOf(matte), "010");
    }

    void darkAndTransparentBothHideButACutOutKeepsItsShadows() {
        Image<Rgba8> drawn = thirds(kBlack, kWhite, kWhite);
        drawn(59, 0).a = 0;
        QCOMPARE(keptOf(drawn), "011");
        QCOMPARE(keptOf(thirds(kClear, kBlack, kClear)), "010");
        QCOMPARE(keptOf(thirds<Rgba8>(kClear, {10, 5, 0, 255}, {250, 200, 90, 255})), "011");
    }

    void anUprightMaskIsTurnedToTheStoredPixels() {
        writePng(scratch_ / "mask.png", thirds<std::uint8_t>(0, 255, 255));
        const auto read = [&](PhotoInfo photo, MaskFrame frame) {
            return readMaskFile(scratch_ / "mask.png", photo, frame);
        };
        const Image<std::uint8_t> turned =
            read({.width = 40, .height = 60, .orientation = 6}, MaskFrame::Stored);
        QVERIFY(turned.width == 40 && turned(20, 55) == 0 && turned(20, 5) == 255);
        QCOMPARE(read({.width = 60, .height = 40, .orientation = 6}, MaskFrame::Upright)(5, 20), 0);
        QCOMPARE(read({.width = 60, .height = 40, .orientation = 3}, MaskFrame::Stored)(5, 20), 0);
        QCOMPARE(read({.width = 60, .height = 40, .orientation = 3}, MaskFrame::Upright)(55, 20), 0);
    }
};
MAQUETTE_TEST(MaskTest)

}  // namespace maquette

#include "mask_test.moc"
