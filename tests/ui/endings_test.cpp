#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QProcess>
#include <QThread>

#include "core/io/file.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/recipe.h"
#include "core/project/project_file.h"
#include "tests/ui/workbench.h"
#include "ui/text.h"
#include "ui/window/opening.h"

namespace maquette {

namespace fs = std::filesystem;
using test::findShown;
using test::shown;
using test::Workbench;

class EndingsTest : public QObject {
    Q_OBJECT

    /// The window's own program, with variables of the environment changed.
    static void startProgram(QProcess& process, const QStringList& changes, const QStringList& arguments) {
        process.start("env", changes +
                                 QStringList{QApplication::applicationDirPath() + "/maquette-gui", "--json",
                                             "--backend", "cpu"} +
                                 arguments);
    }
    /// A run that crawls through the depth stage, so that it is still going when the test acts.
    static void startSlowRun(Workbench& bench) {
        bench.waits = false;
        bench.session.run({.watch = [](const StepPlace& place) {
            if (place.stage == "depth") QThread::msleep(100);
            return Watch::Steps;
        }});
        QTRY_VERIFY_WITH_TIMEOUT(bench.finishedStages().contains("georeference"), 120'000);
    }

private slots:
    void cancellingKeepsWhatIsFinished() {
        Workbench bench;
        bench.openUnfinished();
        startSlowRun(bench);
        bench.keepPicture("running");
        bench.waits = true;
        bench.click("Cancel");
        QCOMPARE(bench.finishedStages(), (QStringList{"features", "matches", "cameras", "georeference"}));
        QVERIFY(findShown("depth is pending") != nullptr && findShown("Run") != nullptr);
        QCOMPARE(bench.errors, QStringList());
    }

    void closingInTheMiddleOfAJobLosesNothing() {
        auto bench = std::make_unique<Workbench>();
        bench->openFinished();
        const std::string digest = bench->workspace().stage("cameras").manifest->digest;
        bench->session.edit([](Project& project, const Workspace&) {
            project.apply(settingsEdit(project, {{"depth.neighbors", "2"}}));
        });
        bench->settle();
        startSlowRun(*bench);
        bench->onDialog([&](QWidget&) {
            bench->keepPicture("closing");
            bench->click("Keep working");
        });
        bench->press("Ctrl+Q");
        QVERIFY(bench->window.isVisible() && bench->session.activeRun());
        bench->onDialog([&](QWidget&) { bench->click("Stop the job"); });
        bench->press("Ctrl+Q");
        QVERIFY(!bench->window.isVisible());

        Workbench next;
        bench->settle();
        openPaths(next.session, {toQt(bench->workspace().project().folder.string())});
        next.settle();
        QCOMPARE(next.saved().settings.at("depth.neighbors"), "2");
        QCOMPARE(next.workspace().stage("cameras").manifest->digest, digest);
        QCOMPARE(next.workspace().stage("depth").state, StageState::Stale);
    }

    void aFailedJobSaysWhyAndCanBeUndone() {
        Workbench bench;
        bench.openFinished();
        bench.session.edit([](Project& project, const Workspace& workspace) {
            project.apply(cropEdit(frameOfResults(workspace), {100, 100, 100}, {101, 101, 101}));
        });
        bench.settle();
        bench.press("Ctrl+R");
        QCOMPARE(bench.errors, QStringList{"empty_crop"});
        QVERIFY(shown<QLabel>("Error").text().contains("leave nothing of the model"));
        QVERIFY(findShown("depth is done") != nullptr && findShown("cloud is failed") != nullptr);
        bench.keepPicture("failed");
        bench.press("Ctrl+Z");
        QVERIFY(findShown("mesh is done") != nullptr && findShown("Error") == nullptr);
    }

    void theProgramNamesWhatTheDisplayLacks_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("code");
        QTest::addColumn<int>("status");
        QTest::newRow("OpenGL") << "QT_XCB_GL_INTEGRATION=none"
                                << "no_opengl" << 1;
        QTest::newRow("display") << "DISPLAY="
                                 << "no_display" << 2;
    }

    void theProgramNamesWhatTheDisplayLacks() {
        QFETCH(QString, change);
        const test::Scratch scratch;
        QProcess program;
        startProgram(program, {change}, {"--screenshot", toQt((scratch / "a.png").string())});
        QVERIFY(program.waitForFinished());
        QTEST(program.exitCode(), "status");
        const QJsonObject error =
            QJsonDocument::fromJson(program.readAllStandardOutput())["error"].toObject();
        QTEST(error["code"].toString(), "code");
        QVERIFY(program.readAllStandardError().contains("maquette reconstruct"));
        QVERIFY(!fs::exists(scratch / "a.png"));
    }

    void aSignalEndsTheProgramAndKeepsItsResults() {
        Workbench bench;
        const fs::path folder = bench.copyProject(false);
        const auto stateOf = [&](const char* stage) {
            return Workspace(loadProject(folder), std::make_shared<ResultStore>(folder, test::cpu()))
                .stage(stage)
                .state;
        };
        QProcess program;
        startProgram(program, {}, {toQt(folder.string()), "--run"});
        QTRY_COMPARE_WITH_TIMEOUT(stateOf("features"), StageState::Done, 120'000);
        program.terminate();
        QVERIFY(program.waitForFinished());
        QCOMPARE(program.exitStatus(), QProcess::NormalExit);
        QCOMPARE(program.exitCode(), 130);
        QCOMPARE(stateOf("features"), StageState::Done);
    }
};

MAQUETTE_TEST(EndingsTest)

}  // namespace maquette

#include "endings_test.moc"
