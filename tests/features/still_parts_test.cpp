#include "core/features/still_parts.h"

#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr int kWidth = 160, kHeight = 120, kPhotos = 10;
/// The shade that covers the scene there, or -1.
using Cover = std::function<int(int x, int y, int photo)>;

/// The share of the covered pixels that is masked, and of the others.
std::pair<double, double> maskedShares(const Cover& cover, bool isTiedThere = false) {
    SparseModel model{{{.width = kWidth, .height = kHeight}}, std::vector<PhotoPose>(kPhotos, {true})};
    std::vector<Glance> glances(kPhotos, Glance(kWidth, kHeight));
    std::vector<const Glance*> pointers;
    for (int photo = 0; photo < kPhotos; ++photo) {
        for (int i = 0; i < kWidth * kHeight; ++i) {
            const int x = i % kWidth, y = i / kWidth, shade = cover(x, y, photo);
            glances[photo](x, y) =
                std::uint8_t(shade >= 0 ? shade : 110 + Random(photo, x / 5, y / 5).below(100));
            if ((shade < 0 || isTiedThere) && Random(photo, i).below(40) == 0)
                model.points.push_back({.track = {{photo, 0, {float(x), float(y)}}}});
        }
        pointers.push_back(&glances[photo]);
    }
    const FrameMaps masks = stillMasksOf(steadinessOf(pointers, std::vector(kPhotos, 0)), model);
    Vec2d masked, all;
    for (int i = 0; i < kWidth * kHeight; ++i) {
        const int kind = cover(i % kWidth, i / kWidth, 0) >= 0 ? 0 : 1;
        all[kind] += 1;
        masked[kind] += masks.of(0) != nullptr && masks.of(0)->pixels[i] == 0 ? 1 : 0;
    }
    return {masked.x / all.x, masked.y / all.y};
}

int letters(int x, int y, int) {
    if (y < 100 || y >= 110 || x < 20 || x >= 100) return -1;
    return x % 8 >= 2 && x % 8 < 6 && y >= 102 && y < 108 ? 255 : 0;
}

}  // namespace

class StillPartsTest : public QObject {
    Q_OBJECT

private slots:
    void letteringBordersAndARigAreMasked() {
        const Cover circle = [](int x, int y, int) { return std::hypot(x - 80, y - 60) > 70 ? 3 : -1; };
        const Cover bonnet = [](int x, int y, int photo) {
            return std::hypot(x - 80, y - 170) < 80 ? 5 * photo + x / 8 : -1;
        };
        for (const Cover& cover : {Cover(letters), circle, bonnet}) {
            const auto [covered, other] = maskedShares(cover);
            QCOMPARE_GT(covered, 0.99);
            QCOMPARE_LT(other, 0.05);
        }
    }

    void whatBelongsToTheSceneIsNot() {
        const Cover sky = [](int x, int y, int photo) { return y < 20 + (x + 17 * photo) % 30 ? 255 : -1; };
        const Cover rim = [](int x, int y, int) {
            return std::abs(std::hypot(x - 80, y - 60) - 40) < 2 ? 0 : -1;
        };
        QCOMPARE(maskedShares(sky), std::pair(0.0, 0.0));
        QCOMPARE(maskedShares(rim), std::pair(0.0, 0.0));
        QCOMPARE(maskedShares(letters, true), std::pair(0.0, 0.0));
    }

    void onlyASeamlessPhotoLooksSpherical() {
        const auto waves = [](double turns, int width) {
            Image<Rgba8> image(width, 64);
            for (int y = 0; y < 64; ++y)
                for (int x = 0; x < width; ++x)
                    image(x, y).g = std::uint8_t(128 + 100 * std::sin(2 * kPi * turns * x / width + y));
            return image;
        };
        QVERIFY(looksSpherical(waves(3, 128)));
        QVERIFY(!looksSpherical(waves(3.4, 128)) && !looksSpherical(waves(0, 128)) &&
                !looksSpherical(waves(3, 96)));
    }
};
MAQUETTE_TEST(StillPartsTest)

}  // namespace maquette

#include "still_parts_test.moc"
