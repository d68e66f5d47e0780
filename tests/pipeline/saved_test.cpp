// Projects as earlier releases saved them, with the meshes that those exported.
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/clean.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/export.h"
#include "core/pipeline/timeline.h"
#include "core/project/project_file.h"
#include "tests/pipeline/studio.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;

class SavedTest : public QObject {
    Q_OBJECT

    static bool isSameMesh(const fs::path& first, const fs::path& second) {
        const Geometry a = readGeometry(first), b = readGeometry(second);
        const auto isClose = [](Vec3f p, Vec3f q) { return norm(p - q) < 1e-5f; };
        return !a.faces.empty() && a.faces == b.faces && a.colors == b.colors &&
               std::ranges::equal(a.positions, b.positions, isClose);
    }

private slots:
    void opensExportsAndRunsOn_data() {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<int>("edits");
        QTest::newRow("photos") << "format1" << 6;
        QTest::newRow("recording") << "format1" << 1;
        QTest::newRow("scans") << "format1" << 1;
        QTest::newRow("mixed") << "format2" << 2;
        QTest::newRow("packed") << "format3" << 1;
    }

    void opensExportsAndRunsOn() {
        QFETCH(QString, folder);
        QFETCH(int, edits);
        const fs::path saved = test::sourcePath("tests/project/saved");
        if (!fs::exists(saved)) QSKIP("The sources are not here");
        const test::Scratch scratch;
        fs::copy(saved, scratch / "", fs::copy_options::recursive);
        const fs::path name = scratch / folder.toStdString() / QTest::currentDataTag();
        const fs::path expected = fs::path(name) += ".ply";
        const auto open = [&] { return test::look(loadProject(fs::path(name) += ".maquette"), test::cpu()); };

        const Workspace old = open();
        QCOMPARE(int(old.project().edits.size()), edits);
        for (const StageStatus& status : old.stages()) QCOMPARE(status.state, StageState::Done);
        QVERIFY(!savedSteps(old, old.stages().front())->records.empty());
        cleanProject(old.project().folder);
        updateProject(old.project().folder,
                      [](Project& project) { project.recovered = true; });  // Saves it anew.
        const ExportRequest request{{{"mesh", scratch / "now.ply"},
                                     {"cloud", scratch / "cloud.ply"},
                                     {"cameras", scratch / "cameras"},
                                     {"report", scratch / "report.html"}}};
        for (const Warning& warning : exportResults(open(), request)) QCOMPARE(warning.code, "outdated");
        QVERIFY(isSameMesh(scratch / "now.ply", expected));

        const Workspace renewed = test::run(open().project(), test::cpu());
        for (const StageStatus& status : renewed.stages()) QVERIFY(isUpToDate(status));
        QVERIFY(exportResults(renewed, request).empty());
        // The same edits and branch shape it, though newer stereo covers more.
        const auto faces = double(readGeometry(expected).faces.size());
        QCOMPARE_LT(std::abs(double(readGeometry(scratch / "now.ply").faces.size()) - faces), 0.2 * faces);
    }

    void anEditMakesOnlyItsOwnStagesOfFormat1Stale() {
        const fs::path saved = test::sourcePath("tests/project/saved/format1/photos.maquette");
        if (!fs::exists(saved)) QSKIP("The sources are not here");
        Project project = loadProject(saved);
        const Workspace old = test::look(project, test::cpu());
        QVERIFY(old.stages().back().isOutdated && old.project().branchOf("texture")->name == "light");
        QVERIFY(old.inputs().at(2).reason.starts_with("It is much more blurred"));
        project.apply(cropEdit(frameOfResults(old), {-9, -9, -9}, {0, 9, 9}));
        const Workspace cropped = test::look(project, test::cpu());
        QVERIFY(cropped.stage("depth").isOutdated);
        for (const char* stage : {"cloud", "mesh", "refine", "texture"})
            QCOMPARE(cropped.stage(stage).state, StageState::Stale);
    }
};
MAQUETTE_TEST(SavedTest)

}  // namespace maquette

#include "saved_test.moc"
