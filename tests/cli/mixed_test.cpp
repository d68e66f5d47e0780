// Projects of several captures.
#include <QRegularExpression>

#include "core/base/statistics.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/sfm/similarity_fit.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/align/scenes.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;
using test::Outcome;

class MixedTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    /// From the exported cameras of the photos to the sample's true frame.
    Similarity truthFromExport(const QString& project) {
        require(desk_.run("export " + project + " --cameras cameras").status == 0, "the cameras are solved");
        std::vector<Vec3d> found, truth;
        for (const ColmapModel::Image& image : readColmap(desk_ / "cameras").images) {
            if (!image.name.ends_with(".jpg")) continue;
            found.push_back(image.cameraFromWorld.centre());
            truth.push_back(test::shotCamera(image.name[0] - '0').cameraFromWorld.centre());
        }
        return fitSimilarity(found, truth);
    }

    static double figureOf(const Outcome& outcome, const QString& stage, const QString& name) {
        return outcome.json["stages"][int(outcome.column("stages", "name").indexOf(stage))]["figures"][name]
            .toDouble();
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "photos", 6);
        QCOMPARE(desk_.run("demo scans --kind scans --count 3 --width 160").status, 0);
        QCOMPARE(desk_.run("demo walk --kind rgbd --count 16 --width 160").status, 0);
    }

    void scansGiveTheScaleAndPhotosTheTexture() {
        const Outcome outcome =
            desk_.run("reconstruct photos scans -o both.glb --poses poses.txt --cloud cloud.ply");
        QVERIFY2(outcome.status == 0, qPrintable(outcome.messages));
        QCOMPARE(outcome.json["kind"].toString(), "mixed");
        QCOMPARE(outcome.column("captures", "used"), QStringList(2, "true"));
        QCOMPARE(outcome.json["captures"][1]["scale"].toDouble(), 1.0);
        const Similarity frame = truthFromExport("both");
        QCOMPARE_LT(std::abs(frame.scale - 1), 0.01);  // Two pixels of the table's width.
        QCOMPARE_GT(frame.rotation(2, 2), std::cos(radians(5.0)));
        QCOMPARE(readColmap(desk_ / "cameras").images.size(), 6U);
        QCOMPARE(QString::fromStdString(readFile(desk_ / "poses.txt")).count('\n'), 3);

        QCOMPARE(desk_.run("export both --mesh both.ply").status, 0);
        const synthetic::Scene scene = synthetic::sampleScene();
        std::vector<double> errors;
        for (const Vec3f point : readGeometry(desk_ / "both.ply").positions)
            errors.push_back(std::abs(scene.distance(frame * point.as<double>())));
        QCOMPARE_LT(median(errors), 0.002);  // Less than a pixel.
        QCOMPARE_GE(figureOf(outcome, "texture", "pages"), 1);
        QCOMPARE_LT(figureOf(outcome, "texture", "unseen"), 0.3);
    }

    void aCaptureCanBeAddedAndTakenAwayAgain() {
        QCOMPARE(desk_.run("reconstruct photos --project grown --until cloud").status, 0);
        const Outcome grown = desk_.run("reconstruct walk --project grown --until register");
        QCOMPARE(grown.column("stages", "cached").mid(0, 5), QStringList(5, "true"));
        QCOMPARE(grown.column("captures", "name"), (QStringList{"photos", "walk"}));
        constexpr double kEnlarged = 3;  // The recording's scene, against the photos'.
        QCOMPARE_LT(std::abs(kEnlarged * truthFromExport("grown").scale - 1), 0.01);
        QCOMPARE(desk_.run("edit grown undo").column("stages", "state").mid(0, 6), QStringList(6, "done"));
    }

    void twoRecordingsKeepTheirOwnUnitsAndJoin() {
        for (int frame = 0; frame < 16; ++frame) {
            const fs::path half = desk_ / "halves" / (frame < 8 ? "a" : "b");
            const std::string stem = QString::asprintf("%06d", frame).toStdString();
            Image<std::uint16_t> depth = readDepthImage(desk_ / "walk/depth" / (stem + ".png"));
            for (std::uint16_t& value : depth.pixels) value *= frame < 8 ? 1 : 5;
            writePng(half / "depth" / (stem + ".png"), depth);
            writeFile(half / "color" / (stem + ".jpg"), readFile(desk_ / "walk/color" / (stem + ".jpg")));
        }
        const QString intrinsics = QString::fromStdString(readFile(desk_ / "walk/intrinsics.json"));
        QVERIFY(intrinsics.contains("1000"));
        writeFile(desk_ / "halves/a/intrinsics.json", intrinsics.toStdString());
        writeFile(desk_ / "halves/b/intrinsics.json",
                  QString(intrinsics).replace("1000", "5000").toStdString());
        const Outcome outcome =
            desk_.run("reconstruct halves --quality draft -o halves.glb --trajectory path.txt");
        QCOMPARE(outcome.column("stages", "name").mid(0, 5),
                 QString("track:a fuse:a track:b fuse:b register").split(' '));
        QCOMPARE(outcome.column("inputs", "used"), QStringList(16, "true"));
        QCOMPARE(outcome.column("captures", "scale"), QStringList(2, "1"));
        QCOMPARE(QString::fromStdString(readFile(desk_ / "path.txt"))
                     .split('\n')
                     .filter(QRegularExpression("^[0-9]"))
                     .size(),
                 16);
    }

    void aCaptureThatDoesNotFitIsNamedAndLeftOut() {
        writeGeometry(desk_ / "waves.xyz", test::waves(0.5f));
        const Outcome outcome = desk_.run("reconstruct photos waves.xyz --quality draft -o apart.ply");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.column("captures", "used"), (QStringList{"true", "false"}));
        QCOMPARE(test::unusedInputs(outcome), QStringList{"waves.xyz"});
        QVERIFY(test::warningsOf(outcome, "capture_left_out")
                    .contains("\"scans\" is left out. Its surface fits no other"));
        QCOMPARE(desk_.run("reconstruct photos --quality draft -o alone.ply").status, 0);
        QVERIFY(readFile(desk_ / "apart.ply") == readFile(desk_ / "alone.ply"));
    }

    void pairsOfPointsGiveAStartThatOutlivesANewSolve() {
        QCOMPARE(desk_.run("reconstruct photos --project own --until cameras").status, 0);
        const Similarity photosFromTruth = inverse(truthFromExport("own"));
        const Outcome apart =
            desk_.run("reconstruct scans --project own --until register --set register.guesses=0");
        QCOMPARE(apart.column("captures", "used"), (QStringList{"true", "false"}));
        QString pairs;
        for (const Vec3d point : {Vec3d{0.2, 0, 0}, {-0.1, 0.15, 0}, {0, -0.1, 0.15}})
            for (const Vec3d p : {photosFromTruth * point, point * 1.02 + Vec3d{0.005, 0, 0}})
                pairs += QString::asprintf(" %.4f,%.4f,%.4f", p.x, p.y, p.z);
        QCOMPARE(desk_.run("edit own join photos nothing" + pairs).errorCode(), "unknown_capture");
        QCOMPARE(desk_.run("edit own join photos scans 0,0,0 0,0,0 1,0,0 1,0,0 2,0,0 2,0,0").errorCode(),
                 "bad_edit");
        QCOMPARE(desk_.run("edit own join photos scans" + pairs).status, 0);
        QCOMPARE(desk_.run("edit own disable 0.jpg").status, 0);
        QCOMPARE(desk_.run("edit own solve-anew").status, 0);
        QCOMPARE(desk_.run("run own --until register").column("captures", "used"), QStringList(2, "true"));
        QCOMPARE_LT(std::abs(truthFromExport("own").scale - 1), 0.005);
    }

    void anExportComputesWhatItNeedsOnRequest() {
        QCOMPARE(desk_.run("new lazy scans").status, 0);
        QCOMPARE(desk_.run("export lazy --cloud lazy.ply").errorCode(), "stale");
        const Outcome outcome = desk_.run("export lazy --cloud lazy.ply --run");
        QCOMPARE(outcome.column("stages", "state"), (QStringList{"done", "done", "pending", "pending"}));
        QVERIFY(fs::exists(desk_ / "lazy.ply"));
        QCOMPARE(desk_.run("reconstruct scans --until align --cloud early.ply").errorCode(), "usage");
    }
};
MAQUETTE_TEST(MixedTest)

}  // namespace maquette

#include "mixed_test.moc"
