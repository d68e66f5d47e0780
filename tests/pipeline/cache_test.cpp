// A stored result is used when, and only when, all that its stage reads is the same.
#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/edits/branch.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/mask.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/edits/start.h"
#include "core/pipeline/edits/tie.h"
#include "core/pipeline/export.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/timeline.h"
#include "core/project/inputs.h"
#include "tests/pipeline/studio.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Studio;

struct Scene {
    Studio& studio;
    Project& project;
    const Workspace& finished;
};

struct Change {
    const char* name;
    std::vector<std::string> inputs;
    std::function<void(const Scene&)> make;
};

/// Keeps the file's time, as "cp -p" and some editors do.
void overwrite(const fs::path& file, const std::string& bytes) {
    const fs::file_time_type time = fs::last_write_time(file);
    writeFile(file, bytes);
    fs::last_write_time(file, time);
}

void negate(const fs::path& photo) {
    Image<Rgba8> image = readPhoto(photo);
    for (Rgba8& pixel : image.pixels) pixel.r = 255 - pixel.r;
    overwrite(photo, encodeJpeg(image.view()));
}

Edit maskOf(const Project& project, const std::string& name, int columns) {
    Image<std::uint8_t> mask(52, 39, 255);
    for (int y = 0; y < mask.height; ++y)
        for (int x = 0; x < columns; ++x) mask(x + 20, y) = 0;
    return maskEdit(project, name, mask);
}

Change setting(const char* input, const char* key, const char* value) {
    return {key, {input}, [=](const Scene& s) { s.project.apply(settingsEdit(s.project, {{key, value}})); }};
}

void crop(const Scene& s) {
    s.project.apply(cropEdit(frameOfResults(s.finished), {-9, -9, -9}, {0.05, 9, 9}));
}

Change erasure(const char* name, EraseTarget target) {
    return {
        name, {"scans"}, [target](const Scene& s) {
            s.project.apply(eraseEdit(frameOfResults(s.finished), target,
                                      {{{{1, 0, 0}, {0, 1, 0}, {}}}, {0, 0, 1}, {{0, -9}, {0, 9}, {-9, 0}}}));
        }};
}

std::vector<Change> photoChanges() {
    const auto mask = [](const Scene& s) { s.project.apply(maskOf(s.project, "001.jpg", 12)); };
    const auto repaint = [](const Scene& s) { negate(s.studio / "photos/002.jpg"); };
    return {
        {"photo", {"photos"}, repaint},
        {"mask", {"photos"}, mask},
        {"thin mask", {"photos"}, [](const Scene& s) { s.project.apply(maskOf(s.project, "001.jpg", 1)); }},
        {"disabled photo",
         {"photos"},
         [](const Scene& s) { s.project.apply(photosEdit(s.project, "disable", {"000.jpg"})); }},
        {"tie",
         {"photos"},
         [](const Scene& s) {
             s.project.apply(tieEdit(s.project, {{"000.jpg", {100, 80}}, {"001.jpg", {101, 80}}}));
             s.project.apply(settingsEdit(s.project, {{"cameras.lens", "simple"}}));
         }},
        {"crop of photos", {"photos"}, crop},
        {"branch",
         {"photos"},
         [](const Scene& s) {
             startBranch(s.project, {"b", "texture", {{0, "mesh.max_faces", "500"}}});
         }},
        setting("photos", "features.max_count", "300"),
        setting("photos", "matches.ratio", "0.7"),
        setting("photos", "depth.min_views", "3"),
        setting("photos", "refine.enabled", "false"),
        setting("photos", "texture.level_seams", "false"),
        {"photo beside a model", {"photos", "sparse"}, repaint},
        {"mask beside a model", {"photos", "sparse"}, mask},
        {"model", {"photos", "sparse"}, [](const Scene& s) {
             const Project other = s.studio.project({"photos"}, {{"features.max_count", "300"}});
             exportResults(test::run(other, test::cpu(), {.targets = {"cameras"}}),
                           {{{"cameras", s.studio / "sparse"}}});
         }}};
}

std::vector<Change> otherChanges() {
    return {
        {"intrinsics",
         {"recording"},
         [](const Scene& s) {
             overwrite(s.studio / "recording/intrinsics.json",
                       R"({"fx": 99, "fy": 99, "cx": 63.5, "cy": 47.5})");
         }},
        {"colour image",
         {"recording"},
         [](const Scene& s) { negate(s.studio / "recording/color/000000.jpg"); }},
        {"depth image",
         {"recording"},
         [](const Scene& s) {
             Image<std::uint16_t> depth = readDepthImage(s.studio / "recording/depth/000000.png");
             std::fill_n(depth.pixels.begin(), depth.pixels.size() / 2, 0);
             overwrite(s.studio / "recording/depth/000000.png", encodePng(std::as_const(depth).view()));
         }},
        {"mask of a frame",
         {"recording"},
         [](const Scene& s) { s.project.apply(maskOf(s.project, "depth/000000.png", 12)); }},
        setting("recording", "quality", "normal"),
        {"colours of a scan",
         {"scans"},
         [](const Scene& s) {
             Geometry scan = readGeometry(s.studio / "scans/scan01.ply");
             scan.colors.assign(scan.positions.size(), {10, 10, 200, 255});
             writeGeometry(s.studio / "scans/scan01.ply", scan, {.isReconstruction = false});
         }},
        {"start",
         {"scans"},
         [](const Scene& s) {
             s.project.apply(startEdit(s.project, "scan01.ply", "scan00.ply", {.translation = {5, 0, 0}}));
             s.project.apply(settingsEdit(s.project, {{"align.guesses", "0"}}));
         }},
        erasure("erased points", EraseTarget::Points),
        erasure("erased faces", EraseTarget::Faces),
        setting("scans", "cloud.flip_normals", "true"),
        setting("scans", "mesh.smoothing", "0"),
        setting("scans", "mesh.max_faces", "500"),
        {"crop of two captures", {"recording", "scans"}, crop},
        {"another capture", {"recording"}, [](const Scene& s) {
             addInputs(s.project, findInputs({s.studio / "scans"}));
         }}};
}

std::vector<Change> allChanges() {
    std::vector<Change> all = photoChanges();
    for (const Change& change : otherChanges()) all.push_back(change);
    return all;
}

/// Another value that the setting allows.
std::string otherValueOf(const Setting& setting) {
    if (setting.type == SettingType::Flag) return setting.get() == "true" ? "false" : "true";
    if (setting.type == SettingType::Choice)
        return setting.choices[setting.get() == setting.choices[0] ? 1 : 0];
    if (setting.key == "map.crs") return "EPSG:32632";
    if (setting.type == SettingType::Text) return "1,2,3,4";
    return QString::number(std::stod(setting.get()) == setting.maximum ? setting.minimum : setting.maximum,
                           'f')
        .toStdString();
}

}  // namespace

class CacheTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void aChangeGivesWhatAnEmptyCacheGives_data() {
        QTest::addColumn<int>("index");
        for (int index = 0; const Change& change : allChanges()) QTest::newRow(change.name) << index++;
    }

    void aChangeGivesWhatAnEmptyCacheGives() {
        FETCH_BACKEND();
        QFETCH(int, index);
        const Change change = allChanges()[index];
        Studio studio;
        if (change.inputs.back() == "sparse")
            exportResults(test::run(studio.project({"photos"}), backend, {.targets = {"cameras"}}),
                          {{{"cameras", studio / "sparse"}}});
        Project project = studio.project(change.inputs);
        const Workspace before = test::run(project, backend);
        change.make({studio, project, before});
        const Workspace after = test::run(project, backend);
        QVERIFY(after.stages().size() != before.stages().size() ||
                after.stages().back().manifest->digest != before.stages().back().manifest->digest);
        QCOMPARE(test::differences(after, studio.afresh(project, backend)), "");
    }

    void everySettingMakesItsStageStaleAndNoEarlierOne() {
        FETCH_BACKEND();
        Studio studio;
        const Project project = studio.project({"photos", "recording", "scans"});
        const Workspace finished = test::run(project, backend);
        int settings = 0;
        for (const DeclaredSetting& declared : allSettings(project)) {
            Project changed = project;
            changed.apply(settingsEdit(project, {{declared.setting.key, otherValueOf(declared.setting)}}));
            const Workspace after = test::look(changed, backend);
            const auto first = std::ranges::find_if(after.everyStage(), [&](const StageStatus& status) {
                return status.stage->isOnRequest ? status.recipe != finished.stage(status.name).recipe
                                                 : !status.manifest;
            });
            QVERIFY2(first != after.everyStage().end(), declared.setting.key.c_str());
            const auto own = first->stage->declaredSettings();
            QVERIFY2(std::ranges::count(own, declared.setting.key,
                                        [](const auto& one) { return one.setting.key; }) > 0,
                     declared.setting.key.c_str());
            ++settings;
        }
        QCOMPARE_GT(settings, 80);
    }

    void anUnusedPhotoLeavesLaterStagesAlone() {
        FETCH_BACKEND();
        Studio studio;
        writeFile(studio / "photos/000a.jpg", "no photo");
        Image<std::uint8_t> noise(200, 150);
        for (int i = 0; i < 200 * 150; ++i)
            noise.pixels[i] = std::uint8_t(Random(1, i % 200 / 3, i / 600).below(256));
        writePng(studio / "photos/001a.png", noise);
        Project project = studio.project({"photos"}, {{"features.skip_blurred", "false"}});
        test::run(project, backend);

        project.apply(photosEdit(project, "remove", {"000a.jpg"}));
        QCOMPARE(test::computedIn(test::run(project, backend)), "features");
        project.apply(photosEdit(project, "remove", {"001a.png"}));
        const Workspace after = test::run(project, backend);
        QCOMPARE(test::computedIn(after), "features matches cameras");
        QCOMPARE(test::differences(after, studio.afresh(project, backend)), "");
        const auto steps = savedSteps(after, after.stage("texture"));
        QCOMPARE(after.photos().at(steps->records.at(3).photo).name, "003.jpg");
    }

    void aSettingThatChangesNoResultLeavesLaterStagesAlone() {
        FETCH_BACKEND();
        Studio studio;
        Project project = studio.project({"scans"});
        test::run(project, backend);
        project.apply(settingsEdit(project, {{"cloud.max_points", "1000000"}}));
        QCOMPARE(test::computedIn(test::run(project, backend)), "cloud");
    }

    void aFileThatWasAwayIsReadWhenItIsBack_data() {
        QTest::addColumn<QString>("file");
        for (const char* file : {"photos/001.jpg", "recording/depth/000002.png", "recording/color/000000.jpg",
                                 "recording/intrinsics.json", "scans/scan01.ply"})
            QTest::newRow(file) << file;
    }

    void aFileThatWasAwayIsReadWhenItIsBack() {
        FETCH_BACKEND();
        QFETCH(QString, file);
        Studio studio;
        const Project project = studio.project({file.section('/', 0, 0).toStdString()});
        const fs::path path = studio / file.toStdString();
        fs::rename(path, studio / "away");
        fs::create_directory(path);  // Even the superuser cannot read that as a file.
        const std::string error = test::errorCodeOf([&] { test::run(project, backend); });
        QVERIFY(error.empty() || error == "missing_input" || error == "unreadable");
        fs::remove(path);
        fs::rename(studio / "away", path);
        QCOMPARE(test::differences(test::run(project, backend), studio.afresh(project, backend)), "");
    }

    void aPhotoThatChangesDuringARunLeavesNothingBehind() {
        FETCH_BACKEND();
        Studio studio;
        const Project project = studio.project({"photos"});
        const fs::path photo = studio / "photos/001.jpg";
        const std::string original = readFile(photo);
        test::run(project, backend, {.targets = {"cameras"}});
        const auto spoil = [&](const Workspace&, const StageStatus& status) {
            if (status.name == "cameras") negate(photo);
        };
        QCOMPARE(test::errorCodeOf([&] { test::run(project, backend, {.onStage = spoil}); }),
                 "changed_input");
        overwrite(photo, original);
        QCOMPARE(test::differences(test::run(project, backend), studio.afresh(project, backend)), "");
    }

    void intrinsicsThatComeLaterAreRead() {
        FETCH_BACKEND();
        Studio studio;
        fs::rename(studio / "recording/intrinsics.json", studio / "later");
        const Project project = studio.project({"recording"});
        const auto isAssumed = [&] {
            return std::ranges::count(test::run(project, backend, {.targets = {"track"}}).warnings(),
                                      "assumed_intrinsics", &Warning::code) > 0;
        };
        QVERIFY(isAssumed());
        fs::rename(studio / "later", studio / "recording/intrinsics.json");
        QVERIFY(!isAssumed());
    }
};
MAQUETTE_TEST(CacheTest)

}  // namespace maquette

#include "cache_test.moc"
