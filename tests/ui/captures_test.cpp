// Several captures in the window, and projects of an earlier release.
#include <QTreeWidget>

#include "core/pipeline/edits/join.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/sample_scans.h"
#include "core/pipeline/stages/register_stage.h"
#include "tests/support/sources.h"
#include "tests/ui/stepping.h"
#include "ui/model/point_card.h"
#include "ui/text.h"
#include "ui/views/aligned_scans.h"

namespace maquette {
namespace {

void addScans(test::Workbench& bench) {
    JobControl control;
    writeSampleScans(bench.scratch / "scans", {.scanCount = 3, .width = 160}, control);
    bench.openFinished();
    bench.drop({bench.scratch / "scans"});
}

bool areBothPlaced(const test::Workbench& bench) {
    return placedCaptures(bench.workspace().results()).size() == 2;
}

}  // namespace

class CapturesTest : public QObject {
    Q_OBJECT

private slots:
    void scansDroppedOnPhotosJoinTheModel() {
        test::Workbench bench;
        addScans(bench);
        QVERIFY(bench.finishedStages().contains("depth") && test::findShown("Run to register") != nullptr);
        bench.click("Run");
        QVERIFY(areBothPlaced(bench));
        for (const QString& stage : bench.finishedStages()) {
            bench.session.selectStage(stage.toStdString());
            bench.settle();
            bench.keepPicture("mixed-" + QString(stage).replace(':', '-'));
            const Viewport* viewport = test::findShown<Viewport>({}, bench.window.currentView());
            QVERIFY2(viewport == nullptr || test::drawnShare(bench.viewport().grabFramebuffer()) > 0.002,
                     qPrintable(stage));
        }
        std::size_t sightings = 0;  // Some spots only the scans have seen.
        for (const double across : {-0.2, -0.1, 0.0, 0.1}) {
            bench.click(bench.viewport(), bench.spotOnModel({across, 0.15}).position);
            sightings += test::shown<PointCard>().point().sightings.size();
        }
        QCOMPARE_GE(sightings, 2U);

        bench.showView("icp");
        QCOMPARE(bench.viewport().layerNames(), (QStringList{"photos", "scans"}));
        QCOMPARE(test::shown<QTreeWidget>("Overlaps").topLevelItem(1)->text(0), "photos, scans");
        for (int step = 0; step < 200 && test::stepAtCursor(bench).phase != "icp"; ++step)
            test::pressAndWait(bench, bench.window.currentView()->position() < 0 ? "Home" : "Right");
        QCOMPARE(bench.viewport().layerNames(), (QStringList{"Target", "Source", "Pairs"}));
        bench.keepPicture("mixed-icp");

        bench.press("Ctrl+Z");
        QVERIFY(test::findShown("Up to date") != nullptr && bench.workspace().captures().size() == 1);
        QCOMPARE(bench.errors, QStringList());
    }

    void threePairsJoinTwoCaptures() {
        test::Workbench bench;
        addScans(bench);
        bench.session.run({.targets = {"register"}});
        bench.settle();
        const AlignedScans fitted(bench.workspace(), "register");
        bench.session.edit([](Project& project, const Workspace&) {
            project.apply(settingsEdit(project, {{"register.guesses", "0"}}));
        });
        bench.settle();
        bench.session.run({.targets = {"register"}});
        bench.showView("icp");
        QVERIFY(!areBothPlaced(bench));

        bench.click("Pick three pairs");
        // The scans, which are left out, are the source.
        const auto shownAt = [&](int capture, Vec3d inWorld) {
            const Vec3f own = (inverse(fitted.scans[capture].worldFromScan) * inWorld).as<float>();
            return fromQt(
                bench.viewport().layer(capture == 1 ? "Source" : "Target")->worldFromModel.map(toQt(own)));
        };
        const auto shows = [&](int capture, Vec3d point) {
            const Vec3f wanted = shownAt(capture, point);
            const std::optional<QPointF> at = bench.viewport().project(wanted);
            const std::optional<Vec3f> picked = at ? bench.viewport().pick(*at) : std::nullopt;
            return picked &&
                   norm(*picked - wanted) < 0.01f * norm(shownAt(capture, point + Vec3d{1, 0, 0}) - wanted);
        };
        const std::vector<Vec3f>& points = fitted.scans[1].points;
        for (std::size_t i = points.size() / 12, pairs = 0; pairs < 3; i += 37) {
            const Vec3d point = fitted.scans[1].worldFromScan * points.at(i).as<double>();
            const auto isNear = [&](Vec3f own) {
                return norm(fitted.scans[0].worldFromScan * own.as<double>() - point) < 0.01;
            };
            if (std::ranges::none_of(fitted.scans[0].points, isNear) || !shows(0, point) || !shows(1, point))
                continue;
            for (const int capture : {1, 0})
                bench.click(bench.viewport(), *bench.viewport().project(shownAt(capture, point)));
            if (++pairs == 2) bench.keepPicture("mixed-pairs");
            i += points.size() / 8;
        }
        bench.press("Return");
        QCOMPARE(editsOf<Join>(bench.saved()).size(), 1U);
        QVERIFY(areBothPlaced(bench));
        const double scale = bench.workspace().results().read(kPlacement)->captures[0].worldFromCapture.scale;
        QCOMPARE_LT(std::abs(scale / fitted.scans[0].worldFromScan.scale - 1), 0.002);
    }

    void anOutdatedProjectIsShownAndRunsOn() {
        test::Workbench bench;
        const std::filesystem::path saved = test::sourcePath("tests/project/saved/format1");
        if (!std::filesystem::exists(saved)) QSKIP("The sources are not here");
        std::filesystem::copy(saved, bench.scratch / "old", std::filesystem::copy_options::recursive);
        bench.drop({bench.scratch / "old/photos.maquette"});
        for (const QString& stage : bench.finishedStages()) {
            bench.session.selectStage(stage.toStdString());
            bench.settle();
        }
        QCOMPARE(bench.session.selection().stage, "texture");
        QCOMPARE_GT(test::drawnShare(bench.viewport().grabFramebuffer()), 0.02);
        QVERIFY(test::labelsOf(bench.window).contains("outdated"));
        bench.keepPicture("outdated");
        bench.click("Run");
        QVERIFY(test::findShown("Up to date") != nullptr &&
                !test::labelsOf(bench.window).contains("outdated"));
        QCOMPARE(bench.errors, QStringList());
    }
};
MAQUETTE_TEST(CapturesTest)

}  // namespace maquette

#include "captures_test.moc"
