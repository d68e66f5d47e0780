#include <QComboBox>

#include "tests/ui/stepping.h"
#include "ui/model/model_view.h"
#include "ui/render/image_canvas.h"
#include "ui/render/mapped_layer.h"

namespace maquette {

class AssetViewTest : public QObject {
    Q_OBJECT

private slots:
    void showsTheAssetBesideTheFullModelAndSteps() {
        test::Workbench bench;
        bench.openFinished();
        bench.session.edit([](Project& project, auto&&...) {
            project.settings.insert(
                {{"asset.faces", "1000"}, {"asset.map_size", "512"}, {"asset.levels", "2"}});
        });
        bench.settle();
        bench.showView("asset");
        bench.session.run({.targets = {"asset"}});
        bench.settle();
        QCOMPARE(bench.window.currentView()->stage(), "asset");
        Viewport& viewport = static_cast<ModelView*>(bench.window.currentView())->viewport();
        const auto drawn = [&] { return dynamic_cast<const MappedLayer&>(*viewport.layer("Mesh")); };
        QVERIFY(viewport.layer("Mesh") != nullptr && countOf(drawn().faces) <= 1000);
        auto& full = test::shown<Viewport>("Full model");
        bench.keepPicture("asset");

        // Through its normal map it looks more like the full model than its own faces do.
        bench.click("Clay");
        bench.keepPicture("asset-clay");
        const QImage wanted = full.grabFramebuffer();
        QCOMPARE_GT(test::drawnShare(wanted), 0.05);
        MappedLayer layer = drawn();
        const auto difference = [&] {
            viewport.setLayer("Mesh", layer);
            return test::changedShare(viewport.grabFramebuffer().scaled(wanted.size()), wanted);
        };
        layer.occlusionMap = nullptr;
        const double mapped = difference();
        layer.normalMap = nullptr;
        QCOMPARE_LT(mapped, 0.75 * difference());

        bench.drag(viewport, {{100, 200}, {160, 210}});
        QVERIFY(full.camera().forward() == viewport.camera().forward());
        bench.click("Charts");
        test::shown<QComboBox>("Beside the asset").setCurrentText("Normal map");
        test::shown<QComboBox>("Level of detail").setCurrentIndex(1);
        bench.settle();
        QCOMPARE_LE(countOf(drawn().faces), 250);
        QCOMPARE_GT(test::drawnShare(test::shown<ImageCanvas>("Map").grabFramebuffer()), 0.2);
        bench.keepPicture("asset-charts");

        bench.click("Lit");
        test::pressAndWait(bench, "Home");
        QCOMPARE(test::stepAtCursor(bench).phase, "simplify");
        QCOMPARE_GT(countOf(drawn().faces), 1000);
        test::pressAndWait(bench, "End");
        test::pressAndWait(bench, "Left");
        QCOMPARE(test::stepAtCursor(bench).phase, "occlusion");
        test::pressAndWait(bench, "Left", 11);
        QVERIFY(drawn().normalMap && !drawn().occlusionMap);
        QVERIFY(bench.window.currentView()->explanation().contains("along its normal"));
        bench.window.resize(1024, 600);
        bench.settle();
        bench.keepPicture("asset-bake");
        QVERIFY(bench.errors.isEmpty());
    }
};
MAQUETTE_TEST(AssetViewTest)

}  // namespace maquette

#include "asset_view_test.moc"
