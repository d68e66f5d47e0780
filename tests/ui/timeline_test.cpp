#include <QComboBox>
#include <QLineEdit>
#include <QProcess>
#include <QStandardPaths>
#include <QThread>

#include "tests/ui/stepping.h"
#include "ui/model/model_view.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/timeline/comparison.h"
#include "ui/timeline/plot.h"
#include "ui/timeline/step_track.h"
#include "ui/window/opening.h"

namespace maquette {
namespace {

using test::changedShare;
using test::pressAndWait;
using test::shareOfColor;
using test::shown;
using test::stepAtCursor;
using test::waitForSolver;
using test::Workbench;

int cursorOf(const Workbench& bench) {
    return bench.session.selection().step;
}

int stepsTaken(const Workbench& bench) {
    return bench.session.timeline()->count(bench.session.selection().stage);
}

/// Runs the command line, and gives its exit status and what it printed.
std::pair<int, QString> command(const QStringList& arguments) {
    QFETCH_GLOBAL(QString, backendName);
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(QApplication::applicationDirPath() + "/maquette",
                  arguments + QStringList{"--backend", backendName});
    process.waitForFinished(-1);
    return {process.exitCode(), process.readAll()};
}

}  // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void steppingHoldsTheRealSolverAndStepsBack() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        bench.showView("cameras");
        const QImage result = bench.viewport().grabFramebuffer();
        const std::string digest = bench.workspace().stage("cameras").manifest->digest;
        pressAndWait(bench, "Right", 2);
        const QImage seed = bench.viewport().grabFramebuffer();
        bench.click("Step");
        waitForSolver(bench);
        QVERIFY(cursorOf(bench) == 2 && stepsTaken(bench) == 3);
        const JobInfo held = bench.session.activeRun().value();
        QCOMPARE(held.state, JobState::Paused);
        QTRY_VERIFY(test::labelsOf(bench.window).contains("Solver held"));

        pressAndWait(bench, "Left");
        QVERIFY(cursorOf(bench) == 1 && stepsTaken(bench) == 3);
        QCOMPARE(changedShare(seed, bench.viewport().grabFramebuffer()), 0.0);
        pressAndWait(bench, "Right", 2);
        QVERIFY(stepsTaken(bench) == 4 && bench.session.activeRun()->id == held.id);

        pressAndWait(bench, "End");
        bench.session.selectPhotos(0);
        bench.settle();
        QVERIFY(cursorOf(bench) == Selection::kNewest && !bench.session.activeRun());
        QCOMPARE(bench.session.timeline()->steps("cameras").records.back().phase, "finish");
        QCOMPARE(changedShare(result, bench.viewport().grabFramebuffer()), 0.0);
        QCOMPARE(bench.workspace().stage("cameras").manifest->digest, digest);
    }

    void theTrackAndThePlotsShareTheCursor() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        bench.showView("cameras");
        auto& track = shown<StepTrack>();
        bench.click(track, track.cellOf(6).center());
        waitForSolver(bench);
        QVERIFY(cursorOf(bench) == 6 && stepsTaken(bench) == 7);
        bench.click(track, {track.width() * 0.7, 10});
        waitForSolver(bench);
        QVERIFY(stepAtCursor(bench).progress > 0.6f && stepAtCursor(bench).progress < 1);

        const int taken = stepsTaken(bench);
        bench.drag(track,
                   {track.cellOf(taken - 2).center(), track.cellOf(9).center(), track.cellOf(2).center()});
        QVERIFY(cursorOf(bench) == 2 && stepsTaken(bench) == taken);
        auto& cost = shown<Plot>("Mean cost");
        const QImage before = cost.grab().toImage();
        bench.click(cost, cost.placeOf(3));
        QCOMPARE(cursorOf(bench), 3);
        QCOMPARE_LT(
            std::abs(QString(cost.note()).remove(',').toDouble() / stepAtCursor(bench).value("mean_cost") -
                     1),
            0.01);
        QCOMPARE_GT(changedShare(before, cost.grab().toImage()), 0.0);
        bench.click("Show the result");
        QVERIFY(cursorOf(bench) == Selection::kNewest && !bench.session.activeRun());
    }

    void aPlotMarksRejectedSteps() {
        const auto redShare = [](double accepted) {
            StageSteps steps;
            for (const double cost : {90.0, 40.0, 40.0, 10.0})
                steps.records.push_back(
                    {.values = {{"cost", cost}, {"accepted", steps.records.size() == 2 ? accepted : 1}}});
            Plot plot({"cost", "Cost", PlotAxis::Log});
            plot.resize(240, 100);
            plot.setSteps({std::make_shared<StageSteps>(steps), -1}, nullptr, 0);
            return shareOfColor(
                plot.grab(QRect(plot.placeOf(2).toPoint() - QPoint(5, 5), QSize(11, 11))).toImage(),
                theme::kBad);
        };
        QCOMPARE(redShare(1), 0.0);
        QCOMPARE_GT(redShare(0), 0.03);
    }

    void playingKeepsAHumanPaceAndEndsOnTheResult() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        bench.showView("cloud");
        auto& speed = shown<QComboBox>("Speed");
        speed.setCurrentText("1 step/s");
        bench.waits = false;
        QElapsedTimer clock;
        clock.start();
        bench.press("Space");
        QTRY_VERIFY_WITH_TIMEOUT(cursorOf(bench) >= 1, 60'000);
        bench.press("Space");
        QCOMPARE_GE(clock.elapsed(), 900);
        waitForSolver(bench);
        QVERIFY(!playerOf(bench.window).isPlaying() && playerOf(bench.window).holdsSolver());

        speed.setCurrentIndex(speed.count() - 1);
        bench.click("Play or pause");
        QTRY_VERIFY_WITH_TIMEOUT(!playerOf(bench.window).isPlaying(), 60'000);
        QVERIFY(cursorOf(bench) == Selection::kNewest && stepsTaken(bench) == Workbench::kPhotoCount);
    }

    void aRunIsPausedSteppedAndTakenToTheEndOfItsStage() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openUnfinished();
        bench.waits = false;
        bench.session.run({.watch = [](const StepPlace&) {
            QThread::msleep(20);
            return Watch::Snapshots;
        }});
        QTRY_VERIFY_WITH_TIMEOUT(stepsTaken(bench) > 0, 60'000);
        bench.waits = true;
        bench.press("Space");
        QTRY_VERIFY(playerOf(bench.window).holdsSolver());
        const int taken = stepsTaken(bench);
        bench.press("Right");
        QTRY_COMPARE(stepsTaken(bench), taken + 1);
        bench.settle();
        QVERIFY(shown<Canvas>("Keypoints").layer("Keypoints") != nullptr);
        bench.keepPicture("paused-run");
        bench.press("End");
        QTRY_VERIFY_WITH_TIMEOUT(bench.finishedStages().contains("features"), 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(bench.session.activeRun().value().state, JobState::Paused, 60'000);
        QVERIFY(!bench.finishedStages().contains("depth"));
    }

    void aBranchContinuesFromTheCursorAndIsComparedSideBySide() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        bench.showView("cameras");
        const std::size_t mainPoints = bench.session.results().cameras()->model->points.size();
        pressAndWait(bench, "Right", 4);
        const double costAtFork = stepAtCursor(bench).value("cost");
        bench.press("B");
        bench.click("Continue");
        QVERIFY(test::findShown("Change at least one setting.") != nullptr);
        auto& angle = shown<QLineEdit>("cameras.min_angle", QApplication::activeModalWidget());
        bench.type(angle, "900");
        bench.click("Continue");
        QVERIFY(test::labelsOf(*QApplication::activeModalWidget()).contains("cameras.min_angle"));
        bench.type(angle, "25");
        bench.keepPicture("branch-dialog");
        bench.click("Continue");
        waitForSolver(bench);

        const Branch branch = bench.saved().branches.at(0);
        QVERIFY(branch.name == "min_angle=25" && branch.changes.at(0).step == 4);
        QVERIFY(test::labelsOf(bench.window).contains("This branch uses 25 from step 4."));
        QCOMPARE(bench.finishedStages().back(), "georeference");
        QCOMPARE(bench.session.timeline()->steps("cameras").records.at(3).value("cost"), costAtFork);
        QCOMPARE_LT(bench.session.results().cameras()->model->points.size(), mainPoints);

        QCOMPARE(shareOfColor(shown<Plot>("Mean cost").grab().toImage(), theme::kWarning), 0.0);
        bench.onDialog([&](QWidget&) { bench.choose("Main"); });
        bench.click("Compare with another branch");
        QTRY_VERIFY_WITH_TIMEOUT(
            shareOfColor(shown<Plot>("Mean cost").grab().toImage(), theme::kWarning) > 0 &&
                shown<Comparison>().view()->steps().hasPictures(),
            60'000);
        auto& second = shown<Viewport>({}, &shown<Comparison>());
        QTRY_VERIFY(second.layer(ModelView::kPoints) != nullptr);
        QCOMPARE(countOf(static_cast<const PointsLayer*>(second.layer(ModelView::kPoints))->positions.array),
                 int(mainPoints));
        const QImage before = second.grabFramebuffer();
        bench.drag(bench.viewport(), {{100, 200}, {130, 200}, {170, 210}});
        QCOMPARE(second.camera().forward(), bench.viewport().camera().forward());
        QCOMPARE_GT(changedShare(before, second.grabFramebuffer()), 0.005);
        bench.keepPicture("comparison");
        pressAndWait(bench, "Home");
        QCOMPARE(shown<Comparison>().view()->position(), 0);

        shown<QComboBox>("Branch").setFocus();
        bench.press("Up");
        QVERIFY(test::findShown<Comparison>() == nullptr && bench.finishedStages().contains("mesh"));
        QCOMPARE(bench.errors, QStringList());
    }

    void aRecordingIsReplayedWithoutTheSolver() {
        FETCH_BACKEND();
        Workbench bench(backend);
        const QString project = toQt(bench.copyProject(false).string());
        QCOMPARE(command({"run", project, "--until", "cameras", "--record"}).first, 0);
        openPaths(bench.session, {project});
        bench.settle();
        const std::size_t jobCount = bench.session.jobs().jobs().size();
        const QImage result = bench.viewport().grabFramebuffer();
        pressAndWait(bench, "Right", 3);
        QVERIFY(cursorOf(bench) == 2 && stepAtCursor(bench).snapshot);
        QCOMPARE_GT(changedShare(result, bench.viewport().grabFramebuffer()), 0.005);
        QCOMPARE(bench.session.jobs().jobs().size(), jobCount);
    }

    void aStepWhoseSnapshotWasThinnedOutRewindsTheSolver() {
        FETCH_BACKEND();
        Workbench bench(backend);
        bench.openFinished();
        bench.showView("cloud");
        pressAndWait(bench, "Right", 3);
        StageSteps steps = bench.session.timeline()->steps("cloud");
        const auto points =
            std::exchange(steps.records[1].snapshot, nullptr)->find("positions")->download<Vec3f>();
        bench.session.timeline()->replace("cloud", steps);
        pressAndWait(bench, "Left");
        QVERIFY(cursorOf(bench) == 1 && stepsTaken(bench) == 2);
        QVERIFY(stepAtCursor(bench).snapshot->find("positions")->download<Vec3f>() == points);
    }

    void theCommandLineSavesAStepAndAMovie() {
        FETCH_BACKEND();
        Workbench bench(backend);
        const QString project = toQt(bench.copyProject().string()), folder = project + "/../";
        const auto shoot = [&](const QString& view, const QString& step) {
            return command(
                {"open", project, "--view", view, "--step", step, "--screenshot", folder + step + ".png"});
        };
        QCOMPARE(shoot("cameras", "1").first, 0);
        QCOMPARE(shoot("matches", "2").first, 0);
        QCOMPARE_GT(changedShare(QImage(folder + "1.png"), QImage(folder + "2.png")), 0.1);
        QCOMPARE(QImage(folder + "1.png").size(), QImage(folder + "2.png").size());
        const auto [status, message] = shoot("cloud", "99");
        QVERIFY(status == 2 && message.contains("has 6 steps") && !QFile::exists(folder + "99.png"));

        if (QStandardPaths::findExecutable("ffprobe").isEmpty()) QSKIP("ffmpeg is not installed");
        QCOMPARE(command({"open", project, "--view", "cloud", "--movie", folder + "cloud.mp4"}).first, 0);
        QProcess probe;
        probe.start("ffprobe", {"-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0",
                                folder + "cloud.mp4"});
        probe.waitForFinished(-1);
        QCOMPARE_GE(probe.readAll().trimmed().toDouble(), double(Workbench::kPhotoCount));
    }
};
MAQUETTE_TEST(TimelineTest)

}  // namespace maquette

#include "timeline_test.moc"
