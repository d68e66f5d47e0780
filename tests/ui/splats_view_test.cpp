#include <QSlider>

#include "core/pipeline/stages/splats_stage.h"
#include "core/project/project_file.h"
#include "tests/ui/stepping.h"

namespace maquette {

class SplatsViewTest : public QObject {
    Q_OBJECT

    static void openTrained(test::Workbench& bench) {
        const std::filesystem::path folder = bench.copyProject();
        updateProject(folder, [](Project& project) {
            project.settings["splats.iterations"] = "80";
            project.settings["splats.max_size"] = "160";
            project.settings["splats.max_count"] = "12000";
        });
        bench.session.open([folder] { return loadProject(folder); });
        bench.settle();
        bench.session.run({.targets = {"splats"}});
        QTRY_VERIFY_WITH_TIMEOUT(bench.workspace().stage("splats").manifest != nullptr, 120'000);
        bench.settle();
        bench.showView("splats");
    }

private slots:
    void showsTheSceneOnItsPhotosAndTrimsIt() {
        test::Workbench bench;
        openTrained(bench);
        Viewport& viewport = bench.viewport();
        const QImage whole = viewport.grabFramebuffer();
        bench.keepPicture("splats");
        QCOMPARE_GT(test::drawnShare(whole), 0.3);
        viewport.setOrthographic(true);
        QCOMPARE_GT(test::drawnShare(viewport.grabFramebuffer()), 0.1);
        bench.keepPicture("splats-parallel");
        viewport.setOrthographic(false);

        bench.session.selectPhotos(2);
        viewport.setFocus();
        bench.press("P");
        auto& slider = test::shown<QSlider>("Opacity of the model");
        const auto middleAt = [&](int percent) {
            slider.setValue(percent);
            const QImage picture = viewport.grabFramebuffer();
            const QSize size = picture.size() / 2;
            return picture.copy({QPoint(size.width(), size.height()) / 2, size})
                .scaled(40, 30, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        };
        const QImage photo = middleAt(0), splats = middleAt(100);
        bench.keepPicture("splats-photo");
        QVERIFY(photo != splats);
        QCOMPARE_LT(test::changedShare(photo, splats), 0.6 * test::changedShare(photo, splats.mirrored()));
        bench.press("Esc");

        const auto count = [&] { return bench.workspace().results().read(kSplats)->splats.count(); };
        const int before = count();
        const QPointF centre = viewport.rect().center();
        QVERIFY(viewport.pick(centre));
        bench.click("Lasso and delete");
        bench.drag(viewport,
                   {centre + QPointF(-150, 110), centre + QPointF(0, -150), centre + QPointF(150, 110)});
        bench.keepPicture("splats-lasso");
        bench.press("Del");
        bench.settle();
        QVERIFY(count() < before - 100 && count() > before / 2);
        static_cast<void>(viewport.grabFramebuffer());
        QVERIFY(!viewport.pick(centre));
        bench.click("Crop to a box");
        bench.keepPicture("splats-crop");
        QCOMPARE(bench.errors, QStringList());
    }

    void sharpensStepByStep() {
        test::Workbench bench;
        openTrained(bench);
        test::pressAndWait(bench, "Home");
        QCOMPARE(test::stepAtCursor(bench).phase, "seed");
        const QImage seeds = bench.viewport().grabFramebuffer();
        QCOMPARE_GT(test::drawnShare(seeds), 0.05);
        test::pressAndWait(bench, "Right", 3);
        QCOMPARE(test::stepAtCursor(bench).phase, "train");
        QCOMPARE_GT(test::changedShare(bench.viewport().grabFramebuffer(), seeds), 0.05);
        bench.keepPicture("splats-step");
        QCOMPARE(bench.errors, QStringList());
    }
};
MAQUETTE_TEST(SplatsViewTest)

}  // namespace maquette

#include "splats_view_test.moc"
