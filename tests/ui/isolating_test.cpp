#include <QAction>
#include <QPushButton>

#include "core/io/file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "tests/ui/workbench.h"

namespace maquette {

using test::Workbench, test::drawnShare, test::findShown;

class IsolatingTest : public QObject {
    Q_OBJECT
private slots:
    void itIsOfferedOnceTheCamerasGoRoundSomething() {
        Workbench bench;
        bench.window.resize(1024, 600);
        bench.openFinished();
        QVERIFY(findShown<QPushButton>("Isolate") == nullptr);

        JobControl control;
        writeSampleRecording(bench.scratch / "walk", {.frameCount = 66, .width = 128}, control);
        bench.session.open([&] {
            return createProject(recipeFor(bench.scratch / "walk.maquette",
                                           findInputs({bench.scratch / "walk"}), {{"quality", "draft"}}));
        });
        bench.settle();
        bench.session.run({.targets = {"track"}});
        bench.settle();
        bench.keepPicture("isolate-offer");
        bench.click("Isolate");
        QVERIFY(isIsolated(bench.workspace().results()) && bench.workspace().stages().back().manifest);
        QVERIFY(findShown<QPushButton>("Isolate") == nullptr);
        bench.showView("object");
        bench.keepPicture("isolate-result");
        QCOMPARE_GT(drawnShare(bench.window.currentView()->grabPicture()), 0.05);
        bench.press("Home");
        bench.press("Right");
        QCOMPARE_GT(drawnShare(bench.window.currentView()->grabPicture()), 0.02);
        bench.press("Shift+End");

        bench.press("Ctrl+Z");
        QVERIFY(!isIsolated(bench.workspace().results()) && findShown<QPushButton>("Isolate") != nullptr);
        QCOMPARE(bench.errors, QStringList());
    }

    void theMarkerSheetIsSavedWithoutAProject() {
        Workbench bench;
        bench.onFileDialog(bench.scratch / "sheet.svg");
        for (QAction* action : bench.window.findChildren<QAction*>())
            if (action->text().startsWith("Save a marker")) action->trigger();
        QVERIFY(readFile(bench.scratch / "sheet.svg").find("tag521") != std::string::npos);
    }
};
MAQUETTE_TEST(IsolatingTest)

}  // namespace maquette

#include "isolating_test.moc"
