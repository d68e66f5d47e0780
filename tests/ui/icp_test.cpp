#include <QTreeWidget>

#include "core/pipeline/stages/align_stage.h"
#include "tests/align/trials.h"
#include "tests/ui/icp_projects.h"
#include "tests/ui/stepping.h"
#include "ui/theme.h"
#include "ui/views/icp_layers.h"

namespace maquette {
namespace {

double shareOf(const test::Workbench& bench, QColor color) {
    return test::shareOfColor(bench.viewport().grabFramebuffer(), color);
}

void stepTo(test::Workbench& bench, const std::string& phase) {
    for (int step = 0; step < 100 && test::stepAtCursor(bench).phase != phase; ++step)
        test::pressAndWait(bench, bench.window.currentView()->position() < 0 ? "Home" : "Right");
    QCOMPARE(test::stepAtCursor(bench).phase, phase);
}

/// Two scans that the search has not been allowed to align.
struct Apart {
    test::Workbench bench;
    std::vector<test::TrueScan> truth;

    Apart() {
        test::openIcpProject(bench, "scans", {{"align.guesses", "0"}});
        bench.showView("icp");
        truth = test::readScans(bench.scratch / "scans/truth.txt");
    }

    [[nodiscard]] double worstShift() const {
        return test::worstShift(truth, *bench.workspace().results().read(kAlignment));
    }

    /// Where the tool shows a point of the true world, on the source (scan 1) or the target (scan 0).
    [[nodiscard]] Vec3f shownAt(int scan, Vec3d point) const {
        const Vec3d own = inverse(truth[scan].worldFromFile) * point -
                          bench.workspace().results().read(kAlignment)->scans[scan].middle;
        return fromQt(bench.viewport()
                          .layer(scan == 1 ? "Source" : "Target")
                          ->worldFromModel.map(toQt(own.as<float>())));
    }
};

}  // namespace

class IcpTest : public QObject {
    Q_OBJECT

private slots:
    void showsScansTheirPairsAndEachIteration() {
        test::Workbench bench;
        test::openIcpProject(bench, "scans");
        bench.showView("icp");
        QCOMPARE(bench.viewport().layerNames(), (QStringList{"scan00.ply", "scan01.ply"}));
        QCOMPARE(test::shown<QTreeWidget>("Overlaps").topLevelItem(1)->text(0), "scan00, scan01");
        bench.keepPicture("icp-result");

        stepTo(bench, "icp");
        QCOMPARE(bench.viewport().layerNames(), (QStringList{"Target", "Source", "Pairs"}));
        QCOMPARE_GT(minOf(shareOf(bench, scanColor(0)), shareOf(bench, scanColor(1))), 0.002);
        bench.keepPicture("icp-iteration");
        bench.click("Rejected");
        QCOMPARE_GT(shareOf(bench, theme::kGood), 0.005);
        bench.keepPicture("icp-rejected");
        stepTo(bench, "joint");
        bench.click("Residual");
        QCOMPARE(bench.viewport().layer("Source")->legend()->title, "Residual");
        bench.keepPicture("icp-residual");
        QCOMPARE(bench.errors, QStringList());
    }

    void alignsFromThreePairs() {
        Apart apart;
        test::Workbench& bench = apart.bench;
        QVERIFY(std::isinf(apart.worstShift()));
        bench.click("Pick three pairs");
        QVERIFY(!test::shown<QAbstractButton>("Align").isEnabled());
        // Spots that show on both scans, the first of each third of the file.
        const std::vector<Vec3f>& points = apart.truth[0].geometry.positions;
        const auto shows = [&](int scan, Vec3d point) {
            const Vec3f wanted = apart.shownAt(scan, point);
            const std::optional<Vec3f> picked =
                bench.viewport().pick(bench.viewport().project(wanted).value());
            return picked && norm(*picked - wanted) < 0.008f;
        };
        for (std::size_t i = points.size() / 6, pairs = 0; pairs < 3; i += 37) {
            const Vec3d point = points.at(i).as<double>();
            if (!shows(0, point) || !shows(1, point)) continue;
            for (const int scan : {1, 0})
                bench.click(bench.viewport(), *bench.viewport().project(apart.shownAt(scan, point)));
            if (++pairs == 2) bench.keepPicture("icp-pairs");
            i += points.size() / 4;
        }
        bench.press("Return");
        QCOMPARE(bench.saved().edits.back().kind, std::string("start"));
        QCOMPARE_LT(apart.worstShift(), 0.0005);
        QCOMPARE(bench.viewport().layerNames(), (QStringList{"scan00.ply", "scan01.ply"}));
    }

    void alignsFromADrag() {
        Apart apart;
        test::Workbench& bench = apart.bench;
        bench.click("Drag a scan");
        const auto pose = [&] { return bench.viewport().layer("Source")->worldFromModel; };
        const auto middle = [&] { return *bench.viewport().project(fromQt(pose().map(QVector3D()))); };
        const auto grip = [&] {
            const QPointF offset = middle() - QRectF(bench.viewport().rect()).center();
            return bench.spotOnModel(offset / bench.viewport().height()).position;
        };
        const QMatrix4x4 first = pose();
        QPointF from = grip();
        bench.drag(bench.viewport(), {from, from + QPointF(0, 30), from + QPointF(0, 60)}, Qt::LeftButton,
                   Qt::ShiftModifier);
        QVERIFY(pose().column(3) == first.column(3) && pose() != first);
        const QPointF before = middle();
        from = grip();
        bench.drag(bench.viewport(), {from, from + QPointF(40, 0), from + QPointF(80, 0)});
        QCOMPARE_LT(QLineF(middle(), before + QPointF(80, 0)).length(), 20.0);
        bench.keepPicture("icp-drag");

        const Vec3d point{0.1, 0, 0.05};
        const Vec3f shown = apart.shownAt(1, point);
        bench.click("Align");
        const std::vector<double> n = bench.saved().edits.back().numbers;
        const Rigid3d saved{{{{n.at(0), n[1], n[2]}, {n[4], n[5], n[6]}, {n[8], n[9], n[10]}}},
                            {n[3], n[7], n[11]}};
        QCOMPARE_LT(norm(saved * (inverse(apart.truth[1].worldFromFile) * point) - shown.as<double>()), 1e-5);
        QCOMPARE(bench.finishedStages(), QStringList{"align"});
    }

    void showsARecordingFrameByFrame() {
        test::Workbench bench;
        test::openIcpProject(bench, "rgbd");
        bench.showView("icp");
        QVERIFY(bench.viewport().layerNames().contains("Trajectory"));
        bench.keepPicture("icp-track");
        stepTo(bench, "icp");
        QCOMPARE_GT(shareOf(bench, scanColor(0)), 0.002);
        bench.keepPicture("icp-track-iteration");
        stepTo(bench, "frame");
        QVERIFY(bench.viewport().layer("Points") != nullptr && bench.viewport().layer("Source") == nullptr);
        QCOMPARE_GT(test::drawnShare(bench.viewport().grabFramebuffer()), 0.02);
        bench.keepPicture("icp-track-frame");
    }
};
MAQUETTE_TEST(IcpTest)

}  // namespace maquette

#include "icp_test.moc"
