// When the photos of a solved project change, its frame stays, and only what they touch is computed.
#include <fmt/core.h>

#include "core/base/random.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/sources.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

constexpr double kSteady = 0.002, kRounding = 1e-9;
constexpr int kWidth = 256, kHeight = 192;
constexpr double kFocalPx = 240, kFlyingHeightM = 30, kStepM = 7, kLineGapM = 12;

/// A photo from the air, of `perLine` on each line. GPS errs by half a metre.
void writeFlown(const fs::path& folder, int photo, int perLine, bool hasGps) {
    synthetic::Scene scene;
    const synthetic::Material grass{{0.5f, 0.58f, 0.33f}, {0.25f, 0.2f, 0.15f}, 4};
    scene.add(synthetic::box({0, 0, -1}, {600, 600, 1}), grass);
    for (int hill = -1; hill < 14; ++hill)
        scene.add(synthetic::sphere({hill % 2 == 0 ? -5.0 : 12.0, 14.0 * hill, -10}, 14), grass);
    Random random(7, photo);
    const auto noise = [&] { return Vec3d{random.normal(), random.normal(), random.normal()}; };
    const int line = photo / perLine;
    const Vec3d eye = Vec3d{kLineGapM * line, kStepM * (photo % perLine), kFlyingHeightM} + noise() * 0.2;
    const Mat3d rotation = rotationFromAxisAngle(noise() * 0.03) * Mat3d{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    constexpr double kMetresInADegree = 111'000;  // At the equator.
    const Vec3d fix = eye + noise() * 0.5;
    JpegOptions tags{.focalPx = kFocalPx};
    if (hasGps) tags.gps = {1 + fix.y / kMetresInADegree, 9 + fix.x / kMetresInADegree, fix.z};
    const synthetic::Camera camera{synthetic::centredLens(kWidth, kHeight, kFocalPx),
                                   {rotation, -(rotation * eye)}};
    writeJpeg(folder / fmt::format("{:02}.jpg", photo), synthetic::render(scene, camera).color, tags);
}

double figureOf(const Outcome& outcome, const QString& stage, const QString& name) {
    const QJsonValue entry =
        outcome.json["stages"].toArray().at(outcome.column("stages", "name").indexOf(stage));
    return entry["figures"][name].toDouble(-1);
}

}  // namespace

class SteadyTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    void writeShots(const char* folder, const std::vector<int>& indices) const {
        for (const int index : indices)
            writeJpeg(desk_ / folder / (std::to_string(index) + ".jpg"), test::shot(index));
    }
    Outcome solve(const QString& project, const QString& cameras) const {
        return desk_.must("export " + project + " --run --cameras " + cameras);
    }
    /// The largest move of a camera between two exports, as a share of the widest gap between the first's.
    double moveBetween(const char* first, const char* second) const {
        const ColmapModel before = readColmap(desk_ / first), after = readColmap(desk_ / second);
        double move = 0, size = 0;
        for (const ColmapModel::Image& old : before.images) {
            const Vec3d centre = old.cameraFromWorld.centre();
            for (const ColmapModel::Image& other : before.images)
                size = maxOf(size, norm(other.cameraFromWorld.centre() - centre));
            for (const ColmapModel::Image& now : after.images)
                if (now.name == old.name) move = maxOf(move, norm(now.cameraFromWorld.centre() - centre));
        }
        return move / size;
    }
    bool areSame(const char* first, const char* second) const {
        return std::ranges::all_of(
            std::array{"cameras.bin", "images.bin", "points3D.bin"}, [&](const char* file) {
                return readFile(desk_ / first / file) == readFile(desk_ / second / file);
            });
    }
    double unitsIn(const char* project, const std::string& stage) const {
        return double(
            std::ranges::count_if(fs::directory_iterator(desk_ / project / "results"), [&](const auto& file) {
                return file.path().filename().string().starts_with(stage + '-') &&
                       !file.path().has_extension();
            }));
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "ring", 7);
        desk_.must("new base ring");
        solve("base", "base-cameras");
    }

    void onePhotoMoreComputesOnlyWhatItTouches() {
        constexpr int kCount = 24;
        for (int photo = 0; photo < kCount; ++photo)
            writeFlown(desk_ / (photo < kCount - 1 ? "strip" : "end"), photo, kCount, false);
        desk_.must("new long strip --set quality=draft --set depth.max_size=96");
        solve("long", "long0");
        desk_.must("run long --until depth");
        const double features = unitsIn("long", "features"), depths = unitsIn("long", "depth");

        desk_.must("add long end");
        const Outcome grown = desk_.must("export long --run --cameras long1 --cloud long.ply");
        QCOMPARE(figureOf(grown, "cameras", "photos_placed"), kCount);
        QCOMPARE_LT(moveBetween("long0", "long1"), kRounding);
        QCOMPARE(test::warningsOf(grown, "solved_anew"), "");
        // Two units of the photo, and two lists of all.
        QCOMPARE(unitsIn("long", "features") - features, 4);
        QCOMPARE(figureOf(grown, "matches", "pairs_reused"), (kCount - 1) * (kCount - 2) / 2);
        QCOMPARE_GT(unitsIn("long", "depth"), depths);
        QCOMPARE_LT(unitsIn("long", "depth") - depths, 0.7 * depths);

        desk_.must("copy long recipe --no-results");
        desk_.must("export recipe --run --cameras long2 --cloud recipe.ply");
        QVERIFY(areSame("long1", "long2"));
        QVERIFY(readFile(desk_ / "long.ply") == readFile(desk_ / "recipe.ply"));
    }

    void manyPhotosMoreKeepTheFrameAndTheAccuracy() {
        desk_.copy("base", "more");
        desk_.must("edit more scale 0,0,0 1,0,0 5");
        desk_.must("edit more ground 0,0,0 1,0,0.2 0,1,0");
        solve("more", "more0");
        writeShots("later", {7, 8, 9});
        desk_.must("add more later");
        QCOMPARE(test::warningsOf(solve("more", "more1"), "solved_anew"), "");
        QCOMPARE_LT(moveBetween("more0", "more1"), kSteady);
        desk_.must("reconstruct ring later --project fresh --cameras fresh1");
        QCOMPARE_LT(test::worstCameraErrorM(desk_ / "more1"),
                    1.25 * test::worstCameraErrorM(desk_ / "fresh1"));

        desk_.must("edit more undo");
        desk_.must("export more --cameras more2");
        QVERIFY(areSame("more0", "more2"));
        desk_.must("edit more redo");
        desk_.must("export more --cameras more2");
        QVERIFY(areSame("more1", "more2"));

        desk_.must("edit more forget scale ground");
        desk_.must("edit more solve-anew");
        solve("more", "more2");
        QVERIFY(areSame("fresh1", "more2"));
        QCOMPARE(desk_.run("edit more solve-anew").errorCode(), "bad_edit");
        desk_.must("edit more history 3");
        desk_.must("export more --cameras more2");
        QVERIFY(areSame("more1", "more2"));
    }

    void aPhotoLessLeavesTheOthersWhereTheyAre() {
        desk_.copy("base", "less");
        desk_.must("edit less disable 0.jpg");
        QCOMPARE(figureOf(solve("less", "less1"), "cameras", "cameras_held"), 6);
        QCOMPARE_LT(moveBetween("base-cameras", "less1"), kRounding);

        // Other settings must have their effect, but need no other frame.
        desk_.must("set less camera.intrinsics=400,400,160,120");
        const Outcome given = solve("less", "less2");
        QCOMPARE(given.json["lenses"][0]["focal_px"].toDouble(), 400);
        QCOMPARE_LT(moveBetween("base-cameras", "less2"), 0.05);

        desk_.must("edit less undo");
        desk_.must("edit less enable 0.jpg");
        desk_.must("export less --cameras less3");
        QVERIFY(areSame("base-cameras", "less3"));

        desk_.must("edit less remove 6.jpg");
        fs::remove_all(desk_ / "less/kept-cameras");
        QVERIFY(desk_.run("run less --until cameras").messages.contains("solve-anew"));
        desk_.must("edit less solve-anew");
        desk_.must("run less --until cameras");
    }

    void aFolderThatGainsAnotherLensKeepsItsFrame() {
        desk_.copy("ring", "grows");
        desk_.must("reconstruct grows --cameras grows0");
        synthetic::Camera other = test::shotCamera(7);
        other.lens = synthetic::centredLens(360, 240, 0.8 * other.lens.fx);
        writeJpeg(desk_ / "grows/7.jpg", test::photoOfSample(other));
        const Outcome grown = desk_.must("reconstruct grows --cameras grows1");
        QCOMPARE_LT(moveBetween("grows0", "grows1"), kSteady);
        QCOMPARE_LT(std::abs(grown.json["lenses"][1]["focal_px"].toDouble() / other.lens.fx - 1), 0.03);
    }

    void joiningTwoPartsSolvesAnewAndSaysSo() {
        for (int photo = 0; photo < 13; ++photo)
            writeFlown(desk_ / (photo < 5 || photo > 8 ? "apart" : "between"), photo, 13, false);
        desk_.must("new parts apart");
        QVERIFY(!test::warningsOf(solve("parts", "parts0"), "split").isEmpty());
        desk_.must("add parts between");
        const Outcome joined = solve("parts", "parts1");
        QCOMPARE(figureOf(joined, "cameras", "photos_placed"), 13);
        QVERIFY(!test::warningsOf(joined, "solved_anew").isEmpty());
        QCOMPARE_LT(moveBetween("parts0", "parts1"), 0.03);
    }

    void anIsolatedObjectKeepsItsFrame() {
        writeShots("half", {0, 2, 4, 6, 8, 10, 12, 14, 16, 18});
        desk_.must("new alone half --set object.isolate=true");
        solve("alone", "alone0");
        writeShots("round", {20});
        desk_.must("add alone round");
        QCOMPARE(test::warningsOf(solve("alone", "alone1"), "solved_anew"), "");
        QCOMPARE_LT(moveBetween("alone0", "alone1"), kSteady);
    }

    void aSurveyKeepsItsPlaceOnTheMap() {
        for (int photo = 0; photo < 15; ++photo)
            writeFlown(desk_ / (photo < 13 ? "field" : "rest"), photo, 5, true);
        desk_.must("new map field");
        const Outcome first = solve("map", "map0");
        QCOMPARE(first.json["georeference"]["gps"]["photos"].toInt(), 13);
        desk_.must("add map rest");
        const Outcome second = solve("map", "map1");
        QCOMPARE(second.json["georeference"]["gps"]["photos"].toInt(), 15);
        QCOMPARE(second.json["georeference"]["origin"], first.json["georeference"]["origin"]);
        QCOMPARE_LT(moveBetween("map0", "map1"), kSteady);
        QCOMPARE_LT(second.json["georeference"]["gps"]["horizontal_error_m"].toDouble(9), 1.2);
    }

    void aSavedProjectKeepsItsCameras() {
        const fs::path saved = test::sourcePath("tests/project/saved");
        if (!fs::exists(saved)) QSKIP("The sources are not here");
        fs::copy(saved, desk_ / "saved", fs::copy_options::recursive);
        QCOMPARE(figureOf(solve("saved/format3/kept", "kept"), "cameras", "cameras_held"), 3);
        QCOMPARE_LT(moveBetween("saved/format3/cameras", "kept"), kRounding);
    }
};
MAQUETTE_TEST(SteadyTest)

}  // namespace maquette

#include "steady_test.moc"
