#include <QComboBox>
#include <QSlider>

#include "tests/ui/stepping.h"
#include "ui/render/image_canvas.h"

namespace maquette {

class RefineViewTest : public QObject {
    Q_OBJECT

private slots:
    void coloursTheMeshAndWipesBetweenBeforeAndAfter() {
        test::Workbench bench;
        bench.openFinished();
        bench.showView("refine");
        const QImage movement = bench.viewport().grabFramebuffer();
        QCOMPARE_GT(test::drawnShare(movement), 0.05);
        bench.keepPicture("refine-movement");
        bench.click("Consistency");
        const QImage after = bench.viewport().grabFramebuffer();
        QCOMPARE_GT(test::changedShare(after, movement), 0.03);

        auto& slider = test::shown<QSlider>("Before and after");
        bench.drag(slider, {QPointF(6, slider.height() / 2.0), QRectF(slider.rect()).center()});
        QVERIFY(slider.value() > 40 && slider.value() < 60);
        const QImage wiped = bench.viewport().grabFramebuffer();
        bench.keepPicture("refine-wipe");
        const QRect left(0, 0, after.width() * 2 / 5, after.height()),
            right = left.translated(after.width() * 3 / 5, 0);
        QCOMPARE_GT(test::changedShare(wiped.copy(left), after.copy(left)), 0.01);
        QCOMPARE_LT(test::changedShare(wiped.copy(right), after.copy(right)), 0.003);
        QCOMPARE(bench.errors, QStringList());
    }

    void stepsThroughIterationsWithAChosenPair() {
        test::Workbench bench;
        bench.openFinished();
        bench.showView("refine");
        auto& pair = test::shown<ImageCanvas>("Warped pair");
        const QImage finished = pair.grabFramebuffer();
        QCOMPARE_GT(test::shareOfColor(finished, ColorScale{.ramp = Ramp::Error}.colorOf(0)), 0.005);

        test::pressAndWait(bench, "Home");
        QCOMPARE(test::stepAtCursor(bench).phase, "choose_pairs");
        const QImage unrefined = pair.grabFramebuffer();
        QCOMPARE_GT(test::changedShare(unrefined, finished), 0.001);
        test::pressAndWait(bench, "Right", 3);
        const StepRecord first = test::stepAtCursor(bench);
        QCOMPARE(first.phase, "refine");
        test::pressAndWait(bench, "Right", 2);
        QCOMPARE_LT(test::stepAtCursor(bench).value("energy"), first.value("energy"));

        const QImage before = pair.grabFramebuffer();
        auto& photos = test::shown<QComboBox>("Photo");
        photos.setFocus();
        bench.press("Down");
        QCOMPARE(bench.session.selection().photo, 1);
        QCOMPARE_GT(test::changedShare(pair.grabFramebuffer(), before), 0.02);
        bench.keepPicture("refine-step");
        QCOMPARE(bench.errors, QStringList());
    }
};
MAQUETTE_TEST(RefineViewTest)

}  // namespace maquette

#include "refine_view_test.moc"
