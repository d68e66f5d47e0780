#include <QLineEdit>
#include <QStandardPaths>
#include <QTreeWidget>

#include "core/pipeline/edits/branch.h"
#include "core/pipeline/edits/recipe.h"
#include "tests/ui/icp_projects.h"
#include "tests/ui/stepping.h"
#include "ui/text.h"
#include "ui/timeline/comparison.h"
#include "ui/timeline/plot.h"
#include "ui/views/marks.h"
#include "ui/views/pair_canvas.h"

namespace maquette {
namespace {

using test::pressAndWait;
using test::shown;
using test::stepAtCursor;
using test::Workbench;

/// As `maquette edit` takes it.
void edit(Workbench& bench, const std::string& name, const std::vector<std::string>& words) {
    bench.session.edit([=](Project& project, const Workspace& workspace) {
        const EditActions actions = editActions();
        std::ranges::find(actions, name, &EditAction::name)->perform(project, workspace, {words});
    });
    bench.settle();
}

QString branchWarning(const Workbench& bench) {
    for (const Warning& warning : bench.workspace().warnings())
        if (warning.code == "on_branch") return toQt(warning.message);
    return {};
}

std::string followed(const Workbench& bench) {
    const Project project = bench.saved();
    return project.branchOf("cameras") != nullptr ? project.branchOf("cameras")->name : "";
}

/// The steps of the cameras on a new branch from the main line.
std::vector<StepRecord> stepsWith(Workbench& bench, int step, const std::string& change) {
    edit(bench, "follow", {"cameras"});
    edit(bench, "branch", {"cameras", change, std::to_string(step), change});
    bench.session.run({.targets = {"cameras"}});
    bench.settle();
    return bench.session.timeline()->steps("cameras").records;
}

}  // namespace

/// Branches, and what the views and the timeline say of a solver's work.
class BranchesTest : public QObject {
    Q_OBJECT

private slots:
    void aBranchIsNamedRenamedDeletedAndRestored() {
        Workbench bench;
        bench.openFinished();
        bench.showView("cameras");
        edit(bench, "branch", {"cameras", "strict", "5", "cameras.max_error=2", "cameras.min_angle=3"});
        const std::string recipe = bench.workspace().stage("cameras").recipe;
        QVERIFY(branchWarning(bench).contains("cameras.max_error=2 from step 5"));
        bench.onDialog([&](QWidget&) { bench.choose("Rename…"); });
        bench.click("Rename or delete this branch");
        bench.type(shown<QLineEdit>({}, QApplication::activeModalWidget()), "tight");
        bench.click("Rename");
        QVERIFY(followed(bench) == "tight" && bench.workspace().stage("cameras").recipe == recipe);
        bench.onDialog([&](QWidget&) { bench.choose("Delete"); });
        bench.click("Rename or delete this branch");
        QVERIFY(bench.saved().branches.empty() && branchWarning(bench).isEmpty());
        QVERIFY(bench.finishedStages().contains("mesh"));

        edit(bench, "branch", {"cameras", "tight", "0", "cameras.max_error=9"});
        for (int count = 0; count < 2; ++count) edit(bench, "undo", {});
        QVERIFY(followed(bench) == "tight" && bench.workspace().stage("cameras").recipe == recipe);
        for (int count = 0; count < 2; ++count) edit(bench, "redo", {});
        QVERIFY(branchWarning(bench).contains("max_error=9"));
        for (int count = 0; count < 3; ++count) edit(bench, "undo", {});
        QCOMPARE(followed(bench), "strict");
        edit(bench, "disable", {bench.workspace().photos()[0].name});
        QVERIFY(followed(bench).empty() && branchWarning(bench).isEmpty());
        QCOMPARE(int(std::ranges::count(bench.workspace().warnings(), "left_branch", &Warning::code)), 1);
        edit(bench, "follow", {"cameras", "strict"});
        QCOMPARE(followed(bench), "strict");
        edit(bench, "rename-branch", {"cameras", "strict", "strict"});
        QCOMPARE(bench.errors, QStringList{"bad_edit"});
    }

    void theAdjusterIsBranchedAndCompared() {
        Workbench bench;
        bench.openFinished();
        bench.showView("cameras");
        const std::vector<StepRecord> usual = stepsWith(bench, 0, "cameras.loss=cauchy");
        QVERIFY(usual.at(2).phase == "adjust" && usual.at(3).phase == "adjust");
        QVERIFY(usual.at(1).value("focal_px") != usual.back().value("focal_px"));
        const std::vector<StepRecord> damped = stepsWith(bench, 3, "cameras.damping=10");
        QVERIFY(damped.at(2).values == usual.at(2).values && damped.at(3).value("damping") == 10);
        QCOMPARE_GT(stepsWith(bench, 2, "cameras.loss=squared").at(2).value("cost"),
                    usual.at(2).value("cost"));
        QCOMPARE(stepsWith(bench, 0, "cameras.free=poses").back().value("focal_px"),
                 usual.at(1).value("focal_px"));

        bench.onDialog([&](QWidget&) { bench.choose("Main"); });
        bench.click("Compare with another branch");
        QTRY_VERIFY_WITH_TIMEOUT(test::findShown("Figures of both results") != nullptr, 60'000);
        QVERIFY(test::labelsOf(shown("Figures of both results")).contains("Mean error px"));
        bench.settle();
        bench.keepPicture("comparison-figures");
        QCOMPARE(bench.errors, QStringList());
    }

    void lensesConvergeAndAReplayLeavesTheResultAlone() {
        Workbench bench;
        bench.openFinished();
        bench.showView("cameras");
        const QString placed = shown<Plot>("Photos placed").note();
        QCOMPARE(placed, "6");
        shown<QAbstractItemView>("Stages").setFocus();
        pressAndWait(bench, "Home");
        QCOMPARE(bench.session.selection().step, 0);
        pressAndWait(bench, "Right", 3);
        QVERIFY(test::findShown("cameras is done") != nullptr);
        QVERIFY(shown<Plot>("Mean cost").axisEnds()[0] == "step 2");
        bench.click("Show the result");
        QCOMPARE(shown<Plot>("Photos placed").note(), placed);

        bench.click("Lenses");
        const auto focal = [](int column) {
            return shown<QTreeWidget>("Lenses").topLevelItem(0)->child(0)->text(column).toDouble();
        };
        QCOMPARE_LT(std::abs(focal(2) - bench.session.results().cameras()->model->lenses.at(0).fx), 0.06);
        pressAndWait(bench, "Home");
        pressAndWait(bench, "Right");
        const double guess = focal(1);
        for (int step = 0; step < 100 && focal(1) == guess; ++step) pressAndWait(bench, "Right");
        QVERIFY(stepAtCursor(bench).phase == "adjust" && !shown<Plot>("Focal length (px)").note().isEmpty());
        QCOMPARE_LT(std::abs(focal(1) - stepAtCursor(bench).value("focal_px")), 0.06);
        bench.keepPicture("lenses");
    }

    void aCutLinkIsKeptFromTheCameras() {
        Workbench bench;
        bench.openFinished();
        bench.showView("matches");
        pressAndWait(bench, "Home");
        auto& canvas = shown<PairCanvas>();
        for (int x = 0; x < canvas.width() && canvas.hovered() < 0; x += 20)
            bench.hover(canvas, {double(x), canvas.height() / 2.0});
        QCOMPARE(canvas.verdict(), "Not tested yet");
        bench.click("Show the result");
        bench.click("Cut this link");
        QCOMPARE(bench.finishedStages().back(), "matches");
        bench.keepPicture("cut-link");
        bench.click("Restore this link");
        QVERIFY(bench.finishedStages().contains("mesh"));

        const std::vector<Photo> photos = bench.workspace().photos();
        for (int other = 1; other < Workbench::kPhotoCount; ++other)
            edit(bench, "cut", {photos[other].name, photos[0].name});
        bench.session.run({.targets = {"cameras"}});
        bench.settle();
        QVERIFY(!bench.workspace().inputs()[0].used && bench.workspace().inputs()[1].used);
        edit(bench, "cut", {photos[0].name, photos[0].name});
        edit(bench, "uncut", {photos[1].name, photos[2].name});
        QCOMPARE(bench.errors, (QStringList{"bad_edit", "bad_edit"}));
    }

    void aBlurredPhotoShowsItsKeypoints() {
        Workbench bench;
        bench.openUnfinished();
        const QImage sharp(toQt(bench.workspace().photos()[2].path.string()));
        const auto smoothly = [](const QImage& image, QSize size) {
            return image.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        };
        smoothly(smoothly(sharp, sharp.size() / 6), sharp.size())
            .save(toQt((bench.scratch / "soft.png").string()));
        bench.drop({bench.scratch / "soft.png"});
        bench.session.run({.targets = {"features"}});
        bench.settle();
        QVERIFY(!bench.workspace().inputs().back().used);
        bench.showView("keypoints");
        bench.session.selectPhotos(Workbench::kPhotoCount);
        bench.settle();
        const int drawn = countOf(
            static_cast<const KeypointsLayer*>(shown<Canvas>("Keypoints").layer("Keypoints"))->keypoints);
        QVERIFY(drawn > 0 && shown<Plot>("Keypoints").note() == countText(drawn));
        bench.keepPicture("blurred");
    }

    void scansAreAlignedOnlyOnceTheSolverHasDoneIt() {
        Workbench bench;
        test::openIcpProject(bench, "scans");
        bench.showView("icp");
        const auto isTurned = [&] {
            return bench.viewport().layer("scan01.ply")->worldFromModel.column(0) != QVector4D(1, 0, 0, 0);
        };
        QVERIFY(isTurned());
        bench.keepPicture("icp-key");
        bench.click("Residual");
        QCOMPARE(bench.viewport().layer("Source")->legend()->title, "Residual");
        bench.keepPicture("icp-result-residual");
        bench.click("Clouds");
        pressAndWait(bench, "Home");
        QVERIFY(stepAtCursor(bench).phase == "thin" && !isTurned());
        pressAndWait(bench, "End");

        auto& pairs = shown<QTreeWidget>("Overlaps");
        bench.click(*pairs.viewport(), pairs.visualItemRect(pairs.topLevelItem(1)).center());
        const ShownSteps steps = bench.window.currentView()->steps();
        QVERIFY(steps[0].phase == "search" && steps[steps.count() - 1].phase == "judge");
        pressAndWait(bench, "Home");
        QCOMPARE(stepAtCursor(bench).phase, "search");
        pressAndWait(bench, "Right", steps.count());
        QCOMPARE(bench.window.currentView()->position(), -1);

        bench.session.edit([](Project& project, const Workspace&) {
            project.apply(settingsEdit(project, {{"align.guesses", "3"}}));
        });
        bench.settle();
        QVERIFY(!isTurned() && pairs.topLevelItemCount() == 0);
        bench.keepPicture("icp-before-run");
        QCOMPARE(bench.errors, QStringList());
    }

    void savesAPictureAndAMovie() {
        Workbench bench;
        bench.openFinished();
        bench.showView("cloud");
        bench.onFileDialog(bench.scratch / "view");
        bench.press("Ctrl+Shift+P");
        const QImage picture(toQt((bench.scratch / "view.png").string()));
        QVERIFY(picture.size() == bench.viewport().size() && test::drawnShare(picture) > 0.02);

        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        bench.onFileDialog(bench.scratch / "steps.mp4");
        bench.press("Ctrl+Shift+M");
        QCOMPARE_GT(std::filesystem::file_size(bench.scratch / "steps.mp4"), 10'000U);
        QCOMPARE(bench.errors, QStringList());
    }
};
MAQUETTE_TEST(BranchesTest)

}  // namespace maquette

#include "branches_test.moc"
