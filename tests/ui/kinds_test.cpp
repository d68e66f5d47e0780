#include <QListWidget>
#include <QProcess>

#include "tests/ui/workbench.h"
#include "ui/model/edit_tools.h"
#include "ui/model/point_card.h"
#include "ui/text.h"

namespace maquette {

using test::findShown;
using test::shown;

class KindsTest : public QObject {
    Q_OBJECT

private slots:
    void otherCapturesGoFromDropToExport_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("noun");
        QTest::addColumn<QString>("poses");
        QTest::addColumn<QString>("posesFile");
        QTest::newRow("rgbd") << "--kind rgbd --count 8 --width 160"
                              << "frames"
                              << "Trajectory (TUM)"
                              << "town-trajectory.txt";
        QTest::newRow("scans") << "--kind scans --count 3 --width 120"
                               << "scans"
                               << "Poses of the scans"
                               << "town-poses.txt";
    }

    void otherCapturesGoFromDropToExport() {
        QFETCH(QString, options);
        QFETCH(QString, noun);
        QFETCH(QString, poses);
        QFETCH(QString, posesFile);
        test::Workbench bench;
        const QStringList demo{"demo", toQt((bench.scratch / "town").string()), "--quiet"};
        QCOMPARE(
            QProcess::execute(QApplication::applicationDirPath() + "/maquette", demo + options.split(' ')),
            0);
        bench.drop({bench.scratch / "town"});
        const QString kind = toQt(kindOf(bench.workspace().captures()));
        QCOMPARE(kind, QTest::currentDataTag());
        QVERIFY(findShown("Add " + noun + "…") != nullptr && !shown("Paint a mask…").isEnabled());
        bench.click("Run");
        QVERIFY(findShown("Up to date") != nullptr);
        for (const StageStatus& status :
             std::vector(bench.workspace().stages().begin(), bench.workspace().stages().end())) {
            bench.session.selectStage(status.name);
            bench.settle();
            bench.keepPicture(kind + '-' + toQt(status.name));
            QVERIFY2(test::drawnShare(bench.viewport().grabFramebuffer()) > 0.002, status.name.c_str());
        }
        QCOMPARE(bench.viewport().displayFrame().isInMetres, kind == "rgbd");

        bench.showView("mesh");
        bench.click(bench.viewport(), bench.spotOnModel({}).position);
        QCOMPARE(shown<PointCard>().point().sightings.empty(), kind == "scans");
        bench.keepPicture(kind + "-point");
        bench.press("Esc");
        bench.press("P");
        QCOMPARE(bench.viewport().photo().has_value(), kind == "rgbd");
        bench.press("Esc");

        const auto vertexCount = [&] { return countOf(bench.session.results().geometry("mesh")->positions); };
        const int whole = vertexCount();
        bench.press("F");
        bench.press("C");
        const QList<QPointF> handles = shown<EditTool>().handles();
        bench.drag(bench.viewport(), {handles.at(1), (handles.at(0) + handles.at(1)) / 2});
        bench.press("Return");
        QVERIFY(vertexCount() < whole * 9 / 10);

        bench.press("Ctrl+E");
        bench.click(poses);
        bench.click("Export");
        QCOMPARE(bench.errors, QStringList());
        QVERIFY(std::filesystem::exists(bench.scratch / "town.glb"));
        QVERIFY(std::filesystem::exists(bench.scratch / toPath(posesFile)));
    }
};

MAQUETTE_TEST(KindsTest)

}  // namespace maquette

#include "kinds_test.moc"
