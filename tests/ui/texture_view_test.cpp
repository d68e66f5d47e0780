#include "core/texture/color.h"
#include "tests/ui/stepping.h"
#include "ui/render/image_canvas.h"
#include "ui/render/textured_layer.h"

namespace maquette {

class TextureViewTest : public QObject {
    Q_OBJECT

private slots:
    void showsTheModelItsPhotosAndItsAtlas() {
        test::Workbench bench;
        bench.openFinished();
        bench.showView("texture");
        const auto* layer = dynamic_cast<const TexturedLayer*>(bench.viewport().layer("Mesh"));
        QVERIFY(layer != nullptr && !layer->pages.empty());
        const QImage textured = bench.viewport().grabFramebuffer();
        bench.keepPicture("texture");

        bench.click("Photos");
        const QImage photos = bench.viewport().grabFramebuffer();
        QCOMPARE_GT(test::changedShare(textured, photos), 0.05);
        QVERIFY(bench.window.currentView()->explanation().contains("seams"));
        bench.keepPicture("texture-photos");

        // The sample's photos share one exposure, so levelling changes little.
        bench.click("Raw");
        const QImage unlevelled = bench.viewport().grabFramebuffer();
        QVERIFY(unlevelled != textured);
        QCOMPARE_LT(test::changedShare(textured, unlevelled), test::changedShare(textured, photos) / 3);

        // The mesh's own colours are the same picture, less sharp, so the texture lies where it should.
        TexturedLayer plain = dynamic_cast<const TexturedLayer&>(*bench.viewport().layer("Mesh"));
        plain.pages.clear();
        bench.viewport().setLayer("Mesh", plain);
        const auto coarse = [](const QImage& picture) {
            return picture.scaledToWidth(24, Qt::SmoothTransformation);
        };
        QCOMPARE_LT(test::changedShare(coarse(textured), coarse(bench.viewport().grabFramebuffer())),
                    test::changedShare(coarse(textured), coarse(photos)) / 2);

        bench.click("Final");
        QVERIFY(test::findShown<ImageCanvas>("Atlas") == nullptr);
        bench.click("Atlas");
        QCOMPARE_GT(test::drawnShare(test::shown<ImageCanvas>("Atlas").grabFramebuffer()), 0.1);
        bench.keepPicture("texture-atlas");
        QVERIFY(bench.errors.isEmpty());
    }

    void stepsFromTheFirstPhotoToThePaintedPage() {
        test::Workbench bench;
        bench.openFinished();
        bench.showView("texture");
        bench.click("Photos");
        test::pressAndWait(bench, "Home");
        QCOMPARE(test::stepAtCursor(bench).phase, "survey");
        const auto shareOf = [&](int photo) {
            const Rgba8 color = texture::colorOfPhoto(photo);
            return test::shareOfColor(bench.viewport().grabFramebuffer(), QColor(color.r, color.g, color.b));
        };
        const double first = shareOf(0);
        QCOMPARE_GT(first, 0.03);
        QCOMPARE_LT(shareOf(1), 0.001);
        test::pressAndWait(bench, "Right");
        QCOMPARE_LT(shareOf(0), first);
        QCOMPARE_GT(shareOf(1), 0.005);

        for (int step = 0; step < 40 && test::stepAtCursor(bench).phase != "paint"; ++step)
            test::pressAndWait(bench, "Right");
        test::pressAndWait(bench, "Right", 2);
        QCOMPARE_GT(test::drawnShare(test::shown<ImageCanvas>("Atlas").grabFramebuffer()), 0.01);
        bench.keepPicture("texture-paint");
        QVERIFY(bench.errors.isEmpty());
    }
};
MAQUETTE_TEST(TextureViewTest)

}  // namespace maquette

#include "texture_view_test.moc"
