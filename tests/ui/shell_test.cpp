// History, copies, the table of photos, the menus and the layout.
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMessageBox>
#include <QTextBlock>
#include <QTextBrowser>
#include <QThread>
#include <QTreeWidget>

#include "core/project/project_file.h"
#include "core/project/relink.h"
#include "tests/ui/workbench.h"
#include "ui/panels/photo_model.h"
#include "ui/panels/settings_panel.h"
#include "ui/text.h"
#include "ui/window/capture.h"

namespace maquette {

namespace fs = std::filesystem;
using test::clickRow;
using test::findShown;
using test::labelsOf;
using test::shown;
using test::Workbench;

class ShellTest : public QObject {
    Q_OBJECT

    static void fromMenu(Workbench& bench, const char* keys, const char* item, const fs::path& answer = {}) {
        bench.press(keys);
        if (!answer.empty()) bench.onFileDialog(answer);
        bench.choose(item);
    }
    static qsizetype messagesWith(const QString& text) {
        return shown<QListWidget>("Messages").findItems(text, Qt::MatchContains).size();
    }
    static void set(Workbench& bench, const char* key, const char* value) {
        changeSetting(bench.session, key, value);
        bench.settle();
    }
    static void blur(const fs::path& path) {
        const QImage photo(toQt(path.string()));
        photo.scaledToWidth(30, Qt::SmoothTransformation)
            .scaled(photo.size(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
            .save(toQt(path.string()), "JPEG", 100);
    }

private slots:
    void aClickInTheHistoryGoesToThatEdit() {
        Workbench bench;
        bench.openFinished();
        set(bench, "depth.neighbors", "2");
        clickRow(bench, "Inputs", 1);
        bench.press("D");
        set(bench, "refine.enabled", "false");
        bench.press("Ctrl+H");
        const auto& list = shown<QListWidget>("History");
        QCOMPARE(list.count(), 4);
        QCOMPARE(list.item(1)->text(), "Set Depth neighbors to 2");
        QCOMPARE(list.item(3)->text(), "Switch off Refine");
        clickRow(bench, "History", 0);
        QVERIFY(bench.saved().editsApplied == 0 && findShown("Up to date") != nullptr);
        bench.press("Down, Down, Return");
        QCOMPARE(bench.saved().stateOf("001.jpg"), InputState::Disabled);
        QVERIFY(!bench.saved().settings.contains("refine.enabled"));
        bench.press("Ctrl+Z");
        QCOMPARE(messagesWith("Undone: disable 001.jpg"), 1);
        QCOMPARE(list.currentRow(), 1);
        bench.keepPicture("history");
    }

    void savesACopyPacksAndLendsItsSettings() {
        Workbench bench;
        bench.openFinished();
        fromMenu(bench, "Alt+F", "Pack with the inputs…", bench.scratch / "parcel");
        set(bench, "mesh.smoothing", "5");
        fromMenu(bench, "Alt+F", "Save a copy…", bench.scratch / "smooth");
        QCOMPARE(loadProject(bench.scratch / "smooth").inputs.front().path, bench.scratch / "images/000.jpg");

        fs::remove_all(bench.scratch / "images");
        bench.drop({bench.scratch / "parcel.maquette"});
        QVERIFY(missingInputs(bench.saved()).empty() && findShown("Up to date") != nullptr);
        fromMenu(bench, "Alt+E", "Take another project's settings…", bench.scratch / "smooth.maquette");
        QCOMPARE(bench.saved().settings.at("mesh.smoothing"), "5");
        bench.press("Ctrl+Z");
        QVERIFY(findShown("Up to date") != nullptr);

        fromMenu(bench, "Alt+F", "Open a recent project");
        QTRY_VERIFY(QApplication::activePopupWidget()->parentWidget()->inherits("QMenu"));
        bench.choose("town");
        QCOMPARE(bench.window.windowTitle(), "town – Maquette");
        fromMenu(bench, "Alt+F", "Locate the inputs…", bench.scratch / "parcel.maquette/inputs");
        QVERIFY(missingInputs(bench.saved()).empty());
        QCOMPARE(bench.errors, QStringList());
    }

    void aNewProjectTakesANameAndRenewsItsEstimate() {
        Workbench bench;
        bench.copyProject(false);
        bench.onDialog([&](QWidget& dialog) {
            dialog.findChild<QLineEdit*>("fileNameEdit")->setText(toQt((bench.scratch / "images").string()));
            QTimer::singleShot(0, this, [&] { bench.onFileDialog(bench.scratch / "mine"); });
            QTimer::singleShot(0, &dialog, [&dialog] { static_cast<QDialog&>(dialog).accept(); });
        });
        bench.press("Ctrl+Shift+N");
        QCOMPARE(bench.workspace().project().folder, bench.scratch / "mine.maquette");
        QCOMPARE(shown<QComboBox>("Quality").currentText(), "draft");
        int estimates = 0;
        const QObject scope;
        connect(&bench.session, &Session::told, &scope,
                [&](Severity, const QString& text) { estimates += text.startsWith("Usable") ? 1 : 0; });
        set(bench, "quality", "high");
        QVERIFY(estimates == 1 && messagesWith("Usable") == 1);
    }

    void thePhotosSortAndFilter() {
        Workbench bench;
        bench.openFinished();
        fs::create_directory(bench.scratch / "more");
        fs::copy(bench.scratch / "images/002.jpg", bench.scratch / "more/soft.jpg");
        blur(bench.scratch / "more/soft.jpg");
        fromMenu(bench, "Alt+E", "Add a folder…", bench.scratch / "more");
        bench.click("Run to features");
        bench.press("Ctrl+T");
        auto& table = shown<QTreeView>("Table of photos");
        const auto cell = [&](int row, int column, int role = Qt::DisplayRole) {
            return table.model()->index(row, column).data(role);
        };
        const auto isRated = [&](int row) {
            return cell(row, PhotoModel::kSharpness, PhotoModel::kValueRole).isValid();
        };
        QTRY_VERIFY_WITH_TIMEOUT(isRated(Workbench::kPhotoCount), 30'000);
        for (const int column : {PhotoModel::kMatches, PhotoModel::kError}) {
            table.sortByColumn(column, Qt::DescendingOrder);
            QCOMPARE_GT(cell(0, column, PhotoModel::kValueRole).toDouble(),
                        cell(5, column, PhotoModel::kValueRole).toDouble());
            QVERIFY(cell(6, PhotoModel::kName).toString().endsWith("soft.jpg"));
        }
        table.sortByColumn(PhotoModel::kSharpness, Qt::AscendingOrder);
        QCOMPARE(cell(0, PhotoModel::kFate).toString(), "Not used");
        const auto keep = [&](const char* name) {
            const QString folder = qEnvironmentVariable("MAQUETTE_TEST_PICTURES");
            if (!folder.isEmpty())
                saveScreenshot(bench.session, *table.window(), folder + '/' + name + ".png");
        };
        keep("photos-table");
        shown<QTabBar>("Table or grid").setCurrentIndex(1);
        keep("photos-grid");

        shown<QComboBox>("Fate filter").setCurrentText("Placed");
        QCOMPARE(table.model()->rowCount(), Workbench::kPhotoCount);
        shown<QComboBox>("Fate filter").setCurrentIndex(0);
        bench.type(shown<QLineEdit>("Limit"), "40");
        QCOMPARE(table.model()->rowCount(), 1);
        clickRow(bench, "Grid of photos", 0);
        bench.click(shown<QAbstractButton>("Disable", table.window()), {8, 8});
        QTRY_COMPARE(cell(0, PhotoModel::kFate).toString(), "Disabled");
        QCOMPARE(messagesWith("blurred"), 0);
        QTest::keySequence(table.window()->windowHandle(), QKeySequence::Undo);
        QTRY_COMPARE(cell(0, PhotoModel::kFate).toString(), "Not used");
    }

    void theLensesAreListedBesideThePhotos() {
        Workbench bench;
        bench.openFinished();
        bench.press("Ctrl+T");
        shown<QTabBar>("Table or grid").setCurrentIndex(2);
        const auto& lenses = shown<QTreeWidget>("Lenses");
        QTRY_COMPARE(lenses.topLevelItemCount(), 1);
        const double focalPx = bench.session.results().cameras()->model->lensOf(0).fx;
        QCOMPARE(lenses.topLevelItem(0)->child(0)->text(2), QString::number(focalPx, 'f', 1));
        QCOMPARE(lenses.topLevelItem(0)->text(0), "1 · Pinhole · 6 photos · 400 × 300");
        bench.session.close();
        QVERIFY(findShown("Lenses") == nullptr);
    }

    void theModelCanHaveTheWholeWindow() {
        Workbench bench;
        bench.openFinished();
        bench.window.resize(1024, 600);
        QTRY_COMPARE(bench.window.size(), QSize(1024, 600));
        bench.settle();
        bench.keepPicture("small");
        const auto& tabs = shown<QTabBar>("Views");
        QCOMPARE_GE(tabs.width(), tabs.sizeHint().width());
        const auto share = [&] {
            return bench.viewport().width() * bench.viewport().height() / (1024.0 * 600);
        };
        const double usual = share();
        bench.press("F11");
        QTRY_VERIFY(share() > 0.85);
        bench.keepPicture("model-only");
        bench.press("Alt+3");
        QCOMPARE(bench.session.selection().stage, "cameras");
        bench.showView("texture");
        bench.press("F11");
        QTRY_VERIFY(qAbs(share() - usual) < 0.03);
        bench.press("Ctrl+L");
        fromMenu(bench, "Alt+W", "Explanation");
        QTRY_VERIFY(findShown("Timeline") == nullptr && share() > usual * 1.5);
    }

    void toolsAndTheTimelineAreInTheMenus() {
        Workbench bench;
        bench.openFinished();
        bench.showView("mesh");
        bench.press("Alt+T");
        bench.keepPicture("tools-menu");
        QStringList entries;
        for (const QAction* action : shown<QMenu>().actions()) entries << action->text();
        QVERIFY(entries.contains("Fit the view\tF") && entries.contains("Layers"));
        bench.choose("Wireframe");
        QVERIFY(shown<QAbstractButton>("Wireframe").isChecked());
        bench.press("Alt+L");
        bench.keepPicture("timeline-menu");
        bench.choose("To the first step");
        QCOMPARE(bench.session.selection().step, 0);
        bench.press("F6");
        QVERIFY(shown<QListWidget>("Inputs").hasFocus());

        fromMenu(bench, "Alt+H", "Manual");
        auto& manual = shown<QTextBrowser>("Manual");
        QVERIFY(manual.toPlainText().startsWith("The manual"));
        manual.setSource(QUrl("projects.md"));
        QVERIFY(manual.toPlainText().startsWith("Projects"));
        manual.setSource(QUrl("editing.md#from-a-script"));
        bench.settle();
        QCOMPARE(manual.cursorForPosition({20, 8}).block().text(), "From a script");
    }

    void settingsAreFoundCheckedAndLeaveTheKeysAlone() {
        Workbench bench;
        bench.openFinished();
        bench.press("Alt+1");
        QVERIFY(findShown("features.contrast") != nullptr && findShown("features.orb_levels") == nullptr);
        bench.press("Ctrl+F");
        QTest::keyClicks(QApplication::focusWidget(), "control file");
        bench.settle();
        bench.type(shown<QLineEdit>("control.file"), "/no/such.txt");
        bench.press("Return");
        QVERIFY(bench.saved().edits.empty() && labelsOf(bench.window).contains("There is no file"));
        bench.keepPicture("search");
        bench.type(shown<QLineEdit>("Find a setting"), "depth neigh");
        bench.settle();
        QVERIFY(labelsOf(bench.window).contains("depth.neighbors · 1 to 8"));
        bench.type(shown<QLineEdit>("depth.neighbors"), "3");
        bench.press("Return");
        bench.press("Ctrl+Z");
        QVERIFY(bench.saved().edits.size() == 1 && bench.saved().editsApplied == 0);
        bench.press("Ctrl+E");
        QVERIFY(findShown("Mesh path") != nullptr);
    }

    void whatIsTypedOutlastsARun() {
        Workbench bench;
        bench.openUnfinished();
        bench.type(shown<QLineEdit>("features.max_count"), "12");
        bench.session.run({.targets = {"matches"}});
        bench.session.follow();
        bench.settle();
        QCOMPARE(bench.session.selection().stage, "matches");
        QCOMPARE(shown<QLineEdit>("features.max_count").text(), "12");
    }

    void exportRemembersAndTicksNothingInPlaceOfAStaleMesh() {
        Workbench bench;
        bench.openFinished();
        const QString path = toQt((bench.scratch / "mine.stl").string());
        bench.press("Ctrl+E");
        bench.type(shown<QLineEdit>("Mesh path"), path);
        bench.click("Export");
        set(bench, "mesh.smoothing", "5");
        bench.press("Ctrl+E");
        QCOMPARE(shown<QLineEdit>("Mesh path").text(), path);
        QVERIFY(!shown<QCheckBox>("Point cloud").isChecked() &&
                !shown<QAbstractButton>("Export").isEnabled());
        QVERIFY(labelsOf(shown<QDialog>()).contains("Not up to date: Mesh"));
    }

    void aScriptsRelinkIsNoticedAndThumbnailsReturn() {
        Workbench bench;
        const fs::path project = bench.copyProject();
        fs::rename(bench.scratch / "images", bench.scratch / "moved");
        bench.drop({project});
        const auto drawn = [] {
            return test::drawnShare(shown<QListWidget>("Inputs").viewport()->grab({8, 8, 50, 36}).toImage());
        };
        QVERIFY(drawn() < 0.3 && messagesWith("Not found") == 1);
        bench.settle();
        updateProject(project, [&](Project& saved) { relinkInputs(saved, {bench.scratch / "moved"}); });
        QTRY_VERIFY_WITH_TIMEOUT(drawn() > 0.3, 30'000);
        QCOMPARE(messagesWith("Not found"), 0);
    }

    void freesSpaceAfterAnEditDuringARun() {
        Workbench bench;
        bench.openFinished();
        set(bench, "texture.seam_cost", "5");
        bench.click("Run");
        set(bench, "texture.seam_cost", "6");
        bench.session.jobs().pause(bench.session.run());
        set(bench, "texture.seam_cost", "3");
        bench.session.run({.targets = {"cameras"}, .replay = true});
        bench.session.jobs().pause(bench.session.activeRun().value().id);
        fromMenu(bench, "Alt+F", "Free disk space…");
        QTRY_VERIFY(findShown("Delete") != nullptr);
        bench.click("Delete");
        QTRY_COMPARE_WITH_TIMEOUT(messagesWith("Freed"), 1, 60'000);
        QCOMPARE(bench.errors, QStringList());
    }

    void theQuestionOnClosingEndsWithTheJob() {
        Workbench bench;
        bench.waits = false;
        const auto isAsked = std::make_shared<std::atomic<bool>>();
        bench.session.submit({.title = "Wait"}, &bench.session, [isAsked](JobControl& control) -> Reply {
            for (; !*isAsked; QThread::msleep(2)) control.checkpoint();
            return {};
        });
        bench.onDialog([isAsked](QWidget&) { *isAsked = true; });
        bench.press("Ctrl+Q");
        QVERIFY(*isAsked && !bench.window.isVisible());
    }
};

MAQUETTE_TEST(ShellTest)

}  // namespace maquette

#include "shell_test.moc"
