#include "core/texture/layout.h"

#include "core/base/image.h"
#include "core/base/random.h"
#include "tests/support/test.h"

namespace maquette::texture {

class LayoutTest : public QObject {
    Q_OBJECT
private slots:
    void placesEveryPieceApart_data() {
        QTest::addColumn<int>("maxPages");
        QTest::addRow("at full scale") << 100;
        QTest::addRow("shrunk") << 2;
    }

    void placesEveryPieceApart() {
        QFETCH(int, maxPages);
        std::vector<Piece> pieces{{3, {-50, 7}, {2000, 90}}};  // Wider than a page.
        for (Random random(1); pieces.size() < 600;) {
            const Vec2i low{random.below(900), random.below(900)};
            pieces.push_back({random.below(9), low, low + Vec2i{random.below(100), random.below(100)}});
        }
        const Layout layout = packPieces(pieces, 500, maxPages);
        QCOMPARE_LE(int(layout.pageSizes.size()), maxPages);
        QCOMPARE(layout.scale < 1, maxPages == 2);

        std::vector<Image<std::uint8_t>> pages;
        double area = 0, used = 0;
        for (const Vec2i size : layout.pageSizes) {
            QCOMPARE_LE(maxOf(size.x, size.y), 500);
            area += double(pages.emplace_back(size.x, size.y).pixels.size());
        }
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            const Placement& place = layout.placements[i];
            const Vec2f before =
                pieces[i].low.as<float>() * place.scale + place.shift - place.corner.as<float>();
            const Vec2f after = (place.corner + place.size).as<float>() -
                                pieces[i].high.as<float>() * place.scale - place.shift;
            QCOMPARE_GT(minOf(lowest(before, after).x, lowest(before, after).y), kPadding - 0.01f);
            for (int k = 0; k < place.size.x * place.size.y; ++k, ++used) {
                const Vec2i at = place.corner + Vec2i{k % place.size.x, k / place.size.x};
                if (!pages[place.page].view().contains(at.x, at.y) || pages[place.page](at.x, at.y)++ != 0)
                    QFAIL("Pieces overlap, or leave their page");
            }
        }
        QCOMPARE_GT(used / area, 0.8);
    }
};
MAQUETTE_TEST(LayoutTest)

}  // namespace maquette::texture

#include "layout_test.moc"
