// Copies, recipes, the history and the table of photos.
#include "core/io/file.h"
#include "core/project/project_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;

class CopiesTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    [[nodiscard]] SettingValues settingsOf(const char* project) const {
        return loadProject(desk_ / project).settings;
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "home/images", 4);
        desk_.must("new home/a.maquette home/images --set quality=draft");
        desk_.must("set home/a matches.ratio=0.75");
        desk_.must("run home/a --until cameras");
    }

    void aCopyKeepsItsHistoryAndReplacesNothing() {
        desk_.must("copy home/a far/down/b.maquette");
        QCOMPARE(desk_.must("status far/down/b").column("stages", "state").mid(0, 3), QStringList(3, "done"));
        desk_.must("edit far/down/b undo");
        QCOMPARE(settingsOf("home/a").at("matches.ratio"), "0.75");
        QCOMPARE(desk_.run("copy home/a far/down/b.maquette").errorCode(), "project_exists");
        QCOMPARE(desk_.run("copy home/a home/images").errorCode(), "project_exists");
        QCOMPARE(desk_.run("copy home/a home/a.maquette/in").errorCode(), "bad_output");
        desk_.must("copy home/a light.maquette --no-results");
        QVERIFY(!fs::exists(desk_ / "light.maquette/results"));
    }

    void aPackedProjectNeedsNothingElse() {
        desk_.copy("home", "old");
        writeFile(desk_ / "old/lists/gcp.txt", "EPSG:32633\n");
        desk_.must("set old/a control.file=old/lists/gcp.txt");
        desk_.must("edit old/a undo");
        desk_.must("copy old/a packed.maquette --pack");
        desk_.must("copy packed again.maquette --pack");
        fs::remove_all(desk_ / "old/images");
        QCOMPARE(desk_.run("copy old/a broken.maquette --pack").errorCode(), "missing_input");
        QVERIFY(!fs::exists(desk_ / "broken.maquette"));
        for (const char* folder : {"old", "packed.maquette"}) fs::remove_all(desk_ / folder);
        fs::rename(desk_ / "again.maquette", desk_ / "home/sent.maquette");

        const test::Outcome status = desk_.must("status home/sent");
        QCOMPARE(status.column("stages", "state").mid(0, 3), QStringList(3, "done"));
        QCOMPARE(test::warningsOf(status, "missing_input"), "");
        desk_.must("edit home/sent redo");
        QCOMPARE(readFile(settingsOf("home/sent").at("control.file")), "EPSG:32633\n");
    }

    void aRecipeGivesItsSettingsButNotItsSurvey() {
        writeFile(desk_ / "gcp.txt", "EPSG:32633\n");
        desk_.must(
            "new lender.maquette home/images --set quality=draft --set mesh.smoothing=5 --set "
            "control.file=gcp.txt");
        writeFile(desk_ / "recipe.json", "\xef\xbb\xbf" + readFile(desk_ / "lender.maquette/project.json"));
        const test::Outcome run = desk_.must(
            "reconstruct home/images --project c.maquette --until features --recipe recipe.json --set "
            "mesh.smoothing=1");
        QCOMPARE(settingsOf("c"), (SettingValues{{"mesh.smoothing", "1"}, {"quality", "draft"}}));
        QVERIFY(run.messages.contains("control.file"));
        desk_.must("set c --recipe home/a.maquette");
        QCOMPARE(settingsOf("c"),
                 (SettingValues{{"matches.ratio", "0.75"}, {"mesh.smoothing", "2"}, {"quality", "draft"}}));
        desk_.must("edit c undo");
        QCOMPARE(settingsOf("c").at("mesh.smoothing"), "1");
        for (const char* recipe : {"gcp.txt", "nowhere"})
            QCOMPARE(desk_.run(QString("run c --recipe ") + recipe).errorCode(), "not_a_project");
    }

    void theHistoryGoesBothWays() {
        desk_.must("copy home/a d.maquette");
        desk_.must("edit d disable 1.jpg");
        desk_.must("edit d history 0");
        QVERIFY(!settingsOf("d").contains("matches.ratio"));
        const test::Outcome counted = desk_.must("clean d --all --dry-run");
        QCOMPARE_GT(counted.json["bytes"].toDouble(), 1000);
        QCOMPARE(desk_.must("clean d --all").json, counted.json);
        desk_.must("edit d history 2");
        QCOMPARE(loadProject(desk_ / "d").stateOf("1.jpg"), InputState::Disabled);
        QCOMPARE(desk_.run("edit d history 3").errorCode(), "bad_edit");
        QCOMPARE(desk_.run("edit d history 0.5").errorCode(), "usage");
    }

    void listsThePhotosAndTheirLens() {
        const test::Outcome listed = desk_.must("photos home/a");
        QCOMPARE(listed.column("photos", "fate"), QStringList(4, "placed"));
        double matches = 0;
        for (const QJsonValue photo : listed.json["photos"].toArray()) {
            matches += photo["matches"].toDouble();
            QVERIFY(photo["error_px"].toDouble() > 0 && photo["error_px"].toDouble() < 1);
            QVERIFY(qAbs(photo["sharpness"].toDouble() - 1) < 0.5);
        }
        const QJsonObject status = desk_.must("status home/a").json;
        QCOMPARE(matches, 2 * status["stages"][1]["figures"]["matches"].toDouble());
        QCOMPARE(listed.json["lenses"][0]["intrinsics"][0], status["lenses"][0]["focal_px"]);
    }
};

MAQUETTE_TEST(CopiesTest)

}  // namespace maquette

#include "copies_test.moc"
