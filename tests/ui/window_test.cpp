#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QProgressBar>
#include <QScrollBar>
#include <QStandardPaths>
#include <QTextBrowser>
#include <thread>

#include "core/io/file.h"
#include "tests/ui/workbench.h"
#include "ui/model/model_view.h"
#include "ui/panels/settings_panel.h"
#include "ui/text.h"
#include "ui/window/start_page.h"

namespace maquette {

namespace fs = std::filesystem;
using test::clickRow;
using test::findShown;
using test::labelsOf;
using test::shown;
using test::Workbench;

class WindowTest : public QObject {
    Q_OBJECT

    static JobId submitEndless(Session& session, const std::string& title) {
        return session.submit({.title = title}, &session, [](JobControl& control) -> Reply {
            for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
                control.report("waiting_around", 0.25f);
                control.checkpoint();
            }
        });
    }

private slots:
    void aDroppedFolderIsOneClickFromAModel() {
        Workbench bench;
        fs::remove_all(bench.copyProject(false));
        for (const char* name : {"003.jpg", "004.jpg", "005.jpg"})
            fs::remove(bench.scratch / "images" / name);
        fs::rename(bench.scratch / "images", bench.scratch / "my town");
        bench.keepPicture("start");
        bench.drop({bench.scratch / "my town"});
        QCOMPARE(bench.workspace().project().folder, bench.scratch / "my town.maquette");
        QCOMPARE(bench.window.windowTitle(), "my town – Maquette");
        QVERIFY(findShown<StartPage>() == nullptr && findShown("features is pending") != nullptr);
        QCOMPARE(shown<QListWidget>("Messages").findItems("Usable: 3 photos", Qt::MatchContains).size(), 1);
        bench.keepPicture("dropped");

        QStringList followed;
        connect(&bench.session, &Session::selectionChanged, this,
                [&] { followed << toQt(bench.session.selection().stage); });
        bench.click("Run");
        QCOMPARE(bench.errors, QStringList());
        QVERIFY(findShown("Up to date") != nullptr);
        QVERIFY(followed.contains("depth"));
        QVERIFY(bench.viewport().layer(ModelView::kMesh) != nullptr);
        QVERIFY(test::drawnShare(bench.viewport().grabFramebuffer()) > 0.03);
        QVERIFY(shown<QListWidget>("Messages").findItems("finished in", Qt::MatchContains).size() == 1);
    }

    void aFolderWithoutPhotosIsRefused() {
        Workbench bench;
        writeFile(bench.scratch / "letters/<b>a.txt", "Dear all");
        bench.onFileDialog(bench.scratch / "letters");
        bench.click("Choose a folder…");
        QCOMPARE(bench.errors, QStringList{"no_inputs"});
        QVERIFY(findShown<StartPage>() != nullptr && findShown("Error") != nullptr);
        QVERIFY(!fs::exists(bench.scratch / "letters.maquette"));
        bench.click("Dismiss");
        QVERIFY(findShown("Error") == nullptr);
    }

    void aRecentProjectOpensFromTheStartPage() {
        Workbench bench;
        bench.openFinished();
        bench.press("Ctrl+W");
        QVERIFY(bench.session.workspace() == nullptr);
        bench.keepPicture("recent");
        clickRow(bench, "Recent projects", 0);
        QCOMPARE(bench.workspace().project().folder, bench.scratch / "town.maquette");
    }

    void theSampleIsRenderedOnce() {
        const fs::path home = toPath(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation));
        Workbench bench;
        bench.waits = false;
        bench.click("Try the sample");
        QTRY_VERIFY(labelsOf(bench.window).contains("Rendering"));
        bench.waits = true;
        bench.click("Cancel");
        QVERIFY(bench.session.workspace() == nullptr);

        fs::remove_all(home / "sample");
        fs::create_directories(home);
        fs::rename(bench.copyProject(), bench.scratch / "sample.maquette");
        fs::copy(bench.scratch / "", home / "sample", fs::copy_options::recursive);
        bench.click("Try the sample");
        QCOMPARE(bench.window.windowTitle(), "sample – Maquette");
        QVERIFY(bench.viewport().layer(ModelView::kMesh) != nullptr);
    }

    void docksRememberTheirPlace() {
        Workbench first;
        first.openFinished();
        const auto dockOf = [](Workbench& bench, const char* name) {
            return bench.window.findChild<QDockWidget*>(name);
        };
        QDockWidget* inputs = dockOf(first, "Inputs");
        const int usualWidth = inputs->width();
        const QPointF gap(usualWidth + 1, 200);
        first.drag(*inputs, {gap, gap + QPointF(60, 0)});
        QTRY_COMPARE(inputs->width(), usualWidth + 60);
        first.press("Alt+W");
        first.choose("Jobs");
        QVERIFY(first.window.close());

        Workbench second;
        second.openFinished();
        QVERIFY(!dockOf(second, "Jobs")->isVisible());
        QCOMPARE(dockOf(second, "Inputs")->width(), usualWidth + 60);
        second.press("Alt+W");
        second.choose("Reset the layout");
        QVERIFY(dockOf(second, "Jobs")->isVisible());
        QCOMPARE(dockOf(second, "Inputs")->width(), usualWidth);
    }

    void inputsShowThumbnailsAndWhyOneIsNotUsed() {
        Workbench bench;
        bench.openFinished();
        auto& list = shown<QListWidget>("Inputs");
        QTRY_VERIFY(test::drawnShare(list.viewport()->grab({8, 8, 50, 36}).toImage()) > 0.3);
        writeFile(bench.scratch / "more/broken.jpg", "\xff\xd8\xff and no more");
        bench.drop({bench.scratch / "more/broken.jpg"});
        bench.click("Run to features");
        QCOMPARE(bench.finishedStages().back(), "texture");  // A photo that is left out changes nothing.
        clickRow(bench, "Inputs", Workbench::kPhotoCount);
        QVERIFY(labelsOf(*list.parentWidget()).contains("It cannot be read"));
        QVERIFY(labelsOf(*list.parentWidget()).contains("7 photos, 1 not used"));
        QCOMPARE(shown<QListWidget>("Messages").findItems("broken.jpg", Qt::MatchContains).size(), 1);
        bench.keepPicture("unused");
    }

    void movedPhotosAreFoundAgain() {
        Workbench bench;
        const fs::path project = bench.copyProject();
        fs::rename(bench.scratch / "images", bench.scratch / "moved");
        bench.drop({project});
        QVERIFY(labelsOf(bench.window).contains("The file has moved"));
        bench.drop({bench.scratch / "moved"});
        QCOMPARE(bench.saved().inputs.back().path, bench.scratch / "moved/005.jpg");
        QVERIFY(!labelsOf(bench.window).contains("The file has moved") && findShown("Up to date") != nullptr);
    }

    void freesTheResultsOfOtherRecipes() {
        Workbench bench;
        bench.openFinished();
        bench.showView("mesh");
        const auto fileCount = [&] {
            return std::distance(fs::directory_iterator(bench.scratch / "town.maquette/results"), {});
        };
        changeSetting(bench.session, "mesh.smoothing", "0");
        bench.settle();
        bench.click("Run to mesh");
        bench.press("Ctrl+Z");
        const auto before = fileCount();
        bench.press("Alt+F");
        bench.choose("Free disk space…");
        QVERIFY(shown<QMessageBox>().text().contains(QRegularExpression("Delete .*B in \\d+ files")));
        bench.click("Cancel");
        QCOMPARE(fileCount(), before);
        bench.press("Alt+F");
        bench.choose("Free disk space…");
        bench.click("Delete");
        bench.session.reload();
        bench.settle();
        QVERIFY(fileCount() < before && findShown("Up to date") != nullptr);
    }

    void settingsComeFromTheirDeclarations() {
        Workbench bench;
        bench.openFinished();
        for (int row = 0; row < int(bench.workspace().stages().size()); ++row) {
            clickRow(bench, "Stages", row);
            const Stage& stage = *bench.workspace().everyStage()[row].stage;
            QCOMPARE(bench.window.currentView()->stage(), stage.name);
            for (const DeclaredSetting& declared : stage.declaredSettings()) {
                // One that has no effect at the moment is shown only by a search.
                const QString key = toQt(declared.setting.key);
                if (findShown(key) == nullptr) shown<QLineEdit>("Find a setting").setText(key);
                QTRY_VERIFY(findShown(key) != nullptr);
                QVERIFY(labelsOf(bench.window).contains(toQt(declared.setting.help)));
                shown<QLineEdit>("Find a setting").clear();
            }
        }
    }

    void aSettingMakesItsStageStaleUntilItIsReset() {
        Workbench bench;
        bench.openFinished();
        bench.press("Alt+4");
        auto& field = shown<QLineEdit>("depth.neighbors");
        const QString usual = field.text();
        bench.type(field, "2");
        bench.press("Return");
        QCOMPARE(bench.saved().settings.at("depth.neighbors"), "2");
        QVERIFY(findShown("cameras is done") != nullptr && findShown("depth is stale") != nullptr);
        bench.keepPicture("stale");

        bench.type(field, "many");
        bench.press("Return");
        QVERIFY(labelsOf(bench.window).contains("many") && findShown("Error") == nullptr);
        QCOMPARE(field.text(), "2");
        bench.click("Reset depth.neighbors");
        QCOMPARE(field.text(), usual);
        QVERIFY(findShown("mesh is done") != nullptr && findShown("Error") == nullptr);

        shown<QComboBox>("Quality").setFocus();
        bench.press("Down");
        QCOMPARE(bench.saved().settings.at("quality"), "normal");
        QCOMPARE(shown<QComboBox>("quality").currentText(), "normal");
    }

    void aDoubtfulVerdictPointsOutItsPhotos() {
        Workbench bench;
        bench.openFinished();
        bench.session.edit([](Project& project, const Workspace&) {
            project.setLasting({{"camera.intrinsics", "60,60,200,150"}});
        });
        bench.settle();
        bench.session.run({.targets = {"cameras"}});
        bench.settle();
        auto& messages = shown<QListWidget>("Messages");
        QCOMPARE(messages.findItems("Verdict: doubtful", Qt::MatchContains).size(), 1);
        const QListWidgetItem* warning = messages.findItems("No lens fits", Qt::MatchContains).at(0);
        messages.scrollToItem(warning, QListWidget::PositionAtTop);
        bench.click(*messages.viewport(), messages.visualItemRect(warning).topLeft() + QPoint(30, 8));
        QCOMPARE_GT(shown<QListWidget>("Inputs").selectedItems().size(), 1);
        bench.keepPicture("doubtful");
    }

    void jobsPauseReorderAndCancel() {
        Workbench bench;
        bench.openFinished();
        bench.waits = false;
        const JobId first = submitEndless(bench.session, "First"),
                    second = submitEndless(bench.session, "Second");
        const auto stateOf = [&](JobId id) { return bench.session.jobs().info(id).state; };
        QTRY_VERIFY(labelsOf(bench.window).contains("Waiting around · 25 %"));
        QCOMPARE(shown<QProgressBar>().text(), "25%");
        QTRY_VERIFY(labelsOf(bench.window).contains(" left"));
        bench.keepPicture("jobs");
        bench.click("Pause the job");
        QTRY_VERIFY(findShown("Resume the job") != nullptr);
        QCOMPARE(stateOf(first), JobState::Paused);
        QCOMPARE(stateOf(second), JobState::Waiting);
        bench.click("Resume the job");
        QTRY_COMPARE(stateOf(first), JobState::Running);
        bench.click("Move ahead");
        QTRY_COMPARE(stateOf(second), JobState::Running);
        QCOMPARE(stateOf(first), JobState::Waiting);
        bench.click("Cancel the job");
        QTRY_COMPARE(stateOf(first), JobState::Cancelled);
        QTRY_VERIFY(findShown("First") == nullptr);
        bench.click("Cancel the job");
        QTRY_VERIFY(findShown("Nothing is running.") != nullptr);
    }

    void theListOfKeysIsShownWhole() {
        Workbench bench;
        bench.press("F1");
        const auto& list = shown<QTextBrowser>("Mouse and keys");
        QVERIFY(list.toPlainText().contains("Undo"));
        QCOMPARE(list.horizontalScrollBar()->maximum(), 0);
        bench.keepPicture("keys");
    }
};

MAQUETTE_TEST(WindowTest)

}  // namespace maquette

#include "window_test.moc"
