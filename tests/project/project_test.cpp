#include <thread>

#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/new_project.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "core/project/relink.h"
#include "tests/support/scratch.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

Project projectOf(const test::Scratch& scratch, const Names& names) {
    for (const std::string& name : names) writeFile(scratch / "photos" / name, "contents of " + name);
    return createProject(recipeFor(scratch / "p.maquette", findInputs({scratch / "photos"})));
}

Names presentIn(const Project& project) {
    Names names;
    for (const Input& input : project.inputs)
        if (project.stateOf(input.name) != InputState::Removed) names.push_back(input.name);
    return names;
}

}  // namespace

class ProjectTest : public QObject {
    Q_OBJECT
private slots:
    void findsPhotosInNaturalOrderAndNothingElse() {
        const test::Scratch scratch;
        const Project project =
            projectOf(scratch, {"b10.jpg", "b9.JPG", "a/b9.JPG", "._b9.JPG", "Thumbs.db", "notes.txt",
                                "old.maquette/project.json", "old.maquette/masks/m.png"});
        QCOMPARE(presentIn(project), (Names{"a/b9.JPG", "b9.JPG", "b10.jpg"}));
        writeFile(scratch / "more/b10.jpg", "other");
        writePng(scratch / "more/no-extension", Image<std::uint8_t>(2, 2));
        const Project more = updateProject(project.folder, [&](Project& p) {
            addInputs(p, findInputs({scratch / "more", scratch / "photos"}));
        });
        QCOMPARE(presentIn(more), (Names{"a/b9.JPG", "b9.JPG", "b10.jpg", "more/b10.jpg", "no-extension"}));
    }

    void keepsAnyNameAndMovesWithItsPhotos() {
        const test::Scratch scratch, elsewhere;
        const Names names{"-a \"é\" <写真>.jpg", "latin\xe9.jpg"};
        const Project project = projectOf(scratch, names);
        fs::copy(scratch / "", elsewhere / "", fs::copy_options::recursive);
        const Project moved = loadProject(elsewhere / "p");
        QCOMPARE(presentIn(moved), names);
        QCOMPARE(moved.inputs[1].path, elsewhere / "photos" / names[1]);
        QCOMPARE(moved.inputs[1].hash, project.inputs[1].hash);
    }

    void noticesAChangedPhoto() {
        const test::Scratch scratch;
        const Project project = projectOf(scratch, {"a.jpg"});
        writeFile(scratch / "photos/a.jpg", "retouched");
        QVERIFY(loadProject(project.folder).inputs[0].hash != project.inputs[0].hash);
    }

    void undoesAndRedoesEveryKindOfChange() {
        const test::Scratch scratch;
        Project project = projectOf(scratch, {"a.jpg", "b.jpg"});
        writeFile(scratch / "c.jpg", "c");
        project.apply(settingsEdit(project, {{"quality", "HIGH"}}));
        project.apply(photosEdit(project, "disable", {"a.jpg"}));
        addInputs(project, findInputs({scratch / "c.jpg"}));
        project.apply(photosEdit(project, "remove", {"b.jpg"}));
        QCOMPARE(presentIn(project), (Names{"a.jpg", "c.jpg"}));
        for (int i = 0; i < 4; ++i) project.undo();
        project = projectFromJson(projectToJson(project), project.folder);
        QCOMPARE(presentIn(project), (Names{"a.jpg", "b.jpg"}));
        QVERIFY(project.settings.empty());
        QCOMPARE(test::errorCodeOf([&] { project.undo(); }), "nothing_to_undo");
        project.redo();
        project.redo();
        QCOMPARE(project.settings.at("quality"), "high");
        QCOMPARE(project.stateOf("a.jpg"), InputState::Disabled);

        project.apply(photosEdit(project, "enable", {"a.jpg"}));
        QCOMPARE(test::errorCodeOf([&] { project.redo(); }), "nothing_to_redo");
        QCOMPARE(presentIn(project), (Names{"a.jpg", "b.jpg"}));
    }

    void refusesBadSettingsAndNames() {
        const test::Scratch scratch;
        const Project project = projectOf(scratch, {"a.jpg"});
        QCOMPARE(test::errorCodeOf([&] {
                     return settingsEdit(project, {{"qualty", "high"}});
                 }),
                 "unknown_setting");
        QCOMPARE(test::errorCodeOf([&] {
                     return settingsEdit(project, {{"quality", "best"}});
                 }),
                 "bad_setting");
        QCOMPARE(test::errorCodeOf([&] {
                     return settingsEdit(project, {{"camera.intrinsics", "0,1,2,3"}});
                 }),
                 "bad_setting");
        QCOMPARE(test::errorCodeOf([&] { return photosEdit(project, "disable", {"z.jpg"}); }),
                 "unknown_input");
        QCOMPARE(test::errorCodeOf([&] { return createProject(project); }), "project_exists");
    }

    void writersNeverLoseEachOthersEdits() {
        const test::Scratch scratch;
        const Project project = projectOf(scratch, {"a.jpg"});
        const auto edit = [&] {
            for (int i = 0; i < 8; ++i)
                updateProject(project.folder, [](Project& p) { p.apply(uncropEdit()); });
        };
        { const std::jthread first(edit), second(edit); }
        QCOMPARE(loadProject(project.folder).edits.size(), 16U);
    }

    void fallsBackToTheSpareButLeavesANewerProjectAlone() {
        const test::Scratch scratch;
        const fs::path file = projectOf(scratch, {"a.jpg"}).folder / "project.json";
        writeFile(file, readFile(file).substr(0, 40));
        QVERIFY(loadProject(file).recovered);
        QCOMPARE(presentIn(updateProject(file, [](Project&) {})), Names{"a.jpg"});
        QVERIFY(!loadProject(file).recovered);

        const std::string newer = R"({"format": 1000})";
        writeFile(file, newer);
        QCOMPARE(test::errorCodeOf([&] { updateProject(file, [](Project& p) { p.apply(uncropEdit()); }); }),
                 "newer_project");
        QCOMPARE(readFile(file), newer);
    }

    void aDefaultNameNeverCostsTheUserEdits() {
        const test::Scratch scratch;
        const Project first = projectOf(scratch, {"a.jpg"});
        writeFile(scratch / "other.jpg", "other");
        const Project recipe = recipeFor(first.folder, findInputs({scratch / "other.jpg"}));
        QCOMPARE(createOrReuse(recipe).folder, scratch / "p-2.maquette");
        QCOMPARE(createOrReuse(recipe).folder, scratch / "p-2.maquette");
        updateProject(first.folder, [](Project& p) { p.apply(uncropEdit()); });
        writeFile(scratch / "photos/0.jpg", "gained");
        const Project again = createOrReuse(recipeFor(first.folder, findInputs({scratch / "photos"})));
        QCOMPARE(presentIn(again), (Names{"0.jpg", "a.jpg"}));
        QCOMPARE(again.edits.size(), 1U);
    }

    void aSettingsFileKeepsItsNameAndIsFoundAgain() {
        const test::Scratch scratch;
        const fs::path folder = projectOf(scratch, {"a.jpg", "list\xe9.txt"}).folder;
        updateProject(folder, [&](Project& p) {
            p.apply(settingsEdit(p, {{"control.file", scratch / "photos/list\xe9.txt"}}));
        });
        fs::rename(scratch / "photos", scratch / "moved");
        Project project = loadProject(folder);
        QCOMPARE(missingInputs(project), (Names{"a.jpg", "list\xe9.txt"}));
        QCOMPARE(relinkInputs(project, {scratch / "moved"}).size(), 2U);
        project.undo();
        project.redo();
        QVERIFY(fs::exists(project.settings.at("control.file")));
    }

    void undoGivesBackASettingThatStillLapses() {
        Project project;
        project.setLasting({{"a", "1"}});
        project.setPassing({{"a", "2"}, {"b", "2"}});
        project.apply({.kind = "set", .values = {{"a", "3"}, {"b", "3"}}});
        project.undo();
        QCOMPARE(project.settings, (SettingValues{{"a", "2"}, {"b", "2"}}));
        project.lapseSettings();
        QCOMPARE(project.settings, (SettingValues{{"a", "1"}}));
    }

    void aMoveIsNoEditAndALossKeepsTheProject() {
        const test::Scratch scratch;
        const fs::path folder = projectOf(scratch, {"a.jpg", "b.jpg", "late/c.jpg"}).folder;
        fs::rename(scratch / "photos", scratch / "moved");
        const Project moved =
            updateProject(folder, [&](Project& p) { addInputs(p, findInputs({scratch / "moved"})); });
        QVERIFY(moved.edits.empty() && moved.inputs.size() == 3 && missingInputs(moved).empty());
        fs::remove(scratch / "moved/late/c.jpg");
        const Project again = createOrReuse(recipeFor(folder, findInputs({scratch / "moved"})));
        QVERIFY(again.folder == folder && again.inputs.size() == 2);
    }

    void aCopyDoesNotPassItsEditsToItsOriginal() {
        const test::Scratch scratch;
        const fs::path folder = projectOf(scratch, {"a.jpg"}).folder;
        const auto again = [&] { return createOrReuse(recipeFor(folder, findInputs({scratch / "photos"}))); };
        fs::copy(scratch / "photos/a.jpg", scratch / "photos/copy.jpg");
        QCOMPARE(presentIn(again()), (Names{"a.jpg", "copy.jpg"}));
        updateProject(folder, [](Project& p) { p.apply(photosEdit(p, "remove", {"copy.jpg"})); });
        fs::remove(scratch / "photos/copy.jpg");
        QCOMPARE(presentIn(again()), Names{"a.jpg"});
    }

    void whatCannotBeReadBackIsNotSaved() {
        const test::Scratch scratch;
        const fs::path folder = projectOf(scratch, {"a.jpg"}).folder;
        const std::string before = readFile(folder / "project.json");
        const Edit absurd{.kind = "crop", .anchoring = {shared({{{"a.jpg"}}}), {.scale = HUGE_VAL}}};
        QCOMPARE(test::errorCodeOf([&] { updateProject(folder, [&](Project& p) { p.apply(absurd); }); }),
                 "bad_edit");
        QVERIFY(readFile(folder / "project.json") == before &&
                readFile(folder / "project.spare.json") == before);
    }

    void aThousandEditsOnALongRecordingStaySmall() {
        Project project{.folder = "/captures/hall.maquette"};
        Solve solve{.isMeasured = true};
        for (int frame = 0; frame < 20'000; ++frame) {
            const std::string time = std::to_string(1'305'031'102 + frame / 30.0), hash = hashOf({time});
            const std::string name = "depth/" + time + ".png",
                              contents = hashOf({name}).substr(0, kContentsLength);
            project.inputs.push_back({name,
                                      "/captures/hall/" + name,
                                      hash,
                                      123'456,
                                      contents,
                                      "rgbd",
                                      "hall",
                                      {{"color", "/captures/hall/rgb/" + time + ".png"},
                                       {"intrinsics", "/captures/hall/intrinsics.json"}},
                                      {{"layout", "tum"}, {"time", time}},
                                      contents});
            solve.anchors.push_back(
                {name,
                 {rotationFromAxisAngle(Vec3d{0.1, 0.2, frame / 7e3}), {frame / 7.0, 1 / 3.0, 1 / 7.0}},
                 contents});
        }
        // Ten solves, and a frame of its own for each edit.
        for (int edit = 0; edit < 1000; ++edit) {
            if (edit % 100 == 0) solve.anchors[0].cameraFromFrame.translation.x += 1;
            const Anchoring anchoring{
                edit % 100 == 0 ? shared(sampled(solve)) : project.edits.back().anchoring.solve,
                {1 + edit / 7.0, solve.anchors[edit].cameraFromFrame.rotation}};
            project.edits.push_back(cropEdit({anchoring}, Vec3d{-1, -1, -1} / 3, Vec3d{1, 1, 1} / 7));
        }
        const std::string text = projectToJson(project);
        QCOMPARE_LT(text.size(), 10'000'000U);
        QCOMPARE(projectToJson(projectFromJson(text, project.folder)), text);
    }

    void opensAProjectOfFormat1() {
        const Project project = loadProject(test::sourcePath("tests/project/saved/format1.maquette"));
        QCOMPARE(presentIn(project), (Names{"000.jpg", "001.jpg", "002.jpg", "003.jpg", "004.jpg"}));
        QCOMPARE(project.stateOf("004.jpg"), InputState::Disabled);
        QCOMPARE(checkedSettings(project, project.settings),
                 (SettingValues{{"features.max_count", "2000"}, {"quality", "draft"}}));
        Names kinds;
        for (const Edit& edit : project.edits) kinds.push_back(edit.kind);
        QCOMPARE(kinds, (Names{"add", "crop", "erase_points", "ground", "scale", "tie", "mask", "disable",
                               "set", "follow", "remove"}));
        QCOMPARE(project.editsApplied, 10U);
        QCOMPARE(project.edits[1].numbers, (std::vector<double>{-1, -1, -1, 1, 1, 1}));
        QCOMPARE(project.edits[1].anchoring.solve->anchors.size(), 5U);
        QVERIFY(fs::exists(project.maskPath(project.maskOf("001.jpg"))));
        QCOMPARE(project.branchOf("features")->changes.at(0).step, 3);
    }
};
MAQUETTE_TEST(ProjectTest)

}  // namespace maquette

#include "project_test.moc"
