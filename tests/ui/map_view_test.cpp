#include <QLabel>

#include "core/pipeline/edits/map_edits.h"
#include "tests/ui/stepping.h"
#include "ui/map/map_canvas.h"

namespace maquette {
namespace {

MapCanvas& makeMaps(test::Workbench& bench) {
    bench.openFinished();
    bench.session.run({.targets = {"ortho"}});
    bench.settle();
    bench.showView("map");
    return test::shown<MapCanvas>("Map");
}

}  // namespace

class MapViewTest : public QObject {
    Q_OBJECT

private slots:
    void showsTheMapsAndReadsThem() {
        test::Workbench bench;
        MapCanvas& canvas = makeMaps(bench);
        QVERIFY(std::ranges::count(bench.workspace().warnings(), "local_map", &Warning::code) == 1);
        const QImage photo = canvas.grabFramebuffer();
        QCOMPARE_GT(test::drawnShare(photo), 0.1);
        const QPointF middle = QRectF(canvas.rect()).center();
        bench.hover(canvas, middle);
        QVERIFY2(canvas.coordinatesText().contains(QRegularExpression("^x .* y .* z ")),
                 qPrintable(canvas.coordinatesText()));
        bench.keepPicture("map");
        for (const char* look : {"Seams", "Surface", "Terrain"}) {
            const QImage before = canvas.grabFramebuffer();
            bench.click(look);
            QCOMPARE_GT(test::changedShare(before, canvas.grabFramebuffer()), 0.01);
        }
        bench.onDialog([&](QWidget&) { bench.choose("Contours"); });
        bench.click("Layers");
        QVERIFY(canvas.isLayerVisible(MapCanvas::kContours));

        bench.click("Surface");
        bench.click("Measure on the map");
        const QPointF end = middle + QPointF(90, 40);
        bench.click(canvas, middle);
        bench.click(canvas, end);
        const QString length =
            canvas.amountText(norm(canvas.placeAt(end.toPoint()) - canvas.placeAt(middle.toPoint())));
        QVERIFY2(test::shown<QLabel>("Map reading").text().contains(length.left(3)),
                 qPrintable(test::labelsOf(canvas)));
        bench.click(canvas, middle + QPointF(0, 80));
        QVERIFY(test::shown<QLabel>("Map reading").text().contains("Area"));
        bench.keepPicture("map-measure");
        bench.press("Esc");
        QVERIFY(test::findShown<QLabel>("Map reading") == nullptr);
        QVERIFY(bench.errors.isEmpty());
    }

    void drawsABoundaryThatCanBeUndone() {
        test::Workbench bench;
        MapCanvas& canvas = makeMaps(bench);
        const QPoint middle = canvas.rect().center();
        bench.click("Boundary");
        for (const QPoint offset : {QPoint(-80, 0), {80, 0}, {80, 70}, {-60, 90}})
            bench.click(canvas, middle + offset);
        bench.press("Return");
        QCOMPARE(editsOf<MapBoundary>(bench.saved()).at(0).corners.size(), 4U);
        QVERIFY(bench.workspace().stage("ortho").manifest);
        QCOMPARE_LT(
            QLineF(canvas.positionOf(canvas.scene()->boundary.at(2)), middle + QPoint(80, 70)).length(), 1.0);
        bench.keepPicture("map-boundary");
        bench.press("Ctrl+Z");
        QVERIFY(canvas.scene()->boundary.empty());
        QVERIFY(bench.errors.isEmpty());
    }

    void stepsThroughBothStages() {
        test::Workbench bench;
        makeMaps(bench);
        for (const auto& [view, last] : {std::pair{"elevation", "surface"}, {"map", "paint"}}) {
            bench.showView(view);
            test::pressAndWait(bench, "Home");
            MapCanvas& canvas = test::shown<MapCanvas>("Map");
            const QImage first = canvas.grabFramebuffer();
            QCOMPARE_GT(test::drawnShare(first), 0.03);
            for (int step = 0; step < 60 && test::stepAtCursor(bench).phase != last; ++step) {
                test::pressAndWait(bench, "Right");
                if (step == 10) bench.keepPicture(QString(view) + "-step");
            }
            QCOMPARE(test::stepAtCursor(bench).phase, last);
            QCOMPARE_GT(test::changedShare(first, canvas.grabFramebuffer()), 0.01);
            test::pressAndWait(bench, "Shift+End");
        }
        QVERIFY(bench.errors.isEmpty());
    }
};
MAQUETTE_TEST(MapViewTest)

}  // namespace maquette

#include "map_view_test.moc"
