#include <QStandardPaths>

#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/cli/shots.h"
#include "tests/support/deep_scene.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome, test::shot, test::warningsOf;

constexpr double kFocalPx = 1.1 * test::kShotWidth;
constexpr double kToleranceM = 0.01;  // The cameras are 0.15 m apart.

/// As when the camera moves sideways.
Image<Rgba8> smeared(const Image<Rgba8>& image, int length) {
    Image<Rgba8> result = image;
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            Vec3i sum;
            for (int i = 0; i < length; ++i) {
                const Rgba8 pixel = image.view().clamped(x + i - length / 2, y);
                sum += {pixel.r, pixel.g, pixel.b};
            }
            result(x, y) = {std::uint8_t(sum.x / length), std::uint8_t(sum.y / length),
                            std::uint8_t(sum.z / length), 255};
        }
    }
    return result;
}

Image<Rgba8> otherScene(int index) {
    return synthetic::render(test::deepScene(),
                             test::deepCameras(3, test::kShotWidth, test::kShotHeight)[index])
        .color;
}

}  // namespace

class CapturesTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    /// Solves the folder's cameras, and exports them to FOLDER-cameras.
    Outcome solve(const QString& folder) {
        Outcome outcome = desk_.run(QString("reconstruct %1 --until cameras").arg(folder));
        if (outcome.status == 0)
            outcome.status = desk_.run(QString("export %1.maquette --cameras %1-cameras").arg(folder)).status;
        return outcome;
    }

private slots:
    void portraitAndLandscapeShareOneCameraAndStandUpright() {
        for (int index = 0; index < 5; ++index) {
            synthetic::Camera camera = test::shotCamera(index);
            const int quarterTurns = index % 4;
            camera.cameraFromWorld =
                Rigid3d{rotationFromAxisAngle(Vec3d{0, 0, -radians(90.0) * quarterTurns})} *
                camera.cameraFromWorld;
            writeJpeg(desk_ / "turned" / (std::to_string(index) + ".jpg"), test::photoOfSample(camera),
                      {.orientation = std::array{1, 6, 3, 8}[quarterTurns], .focalPx = kFocalPx});
        }
        QCOMPARE(solve("turned").status, 0);
        const ColmapModel model = readColmap(desk_ / "turned-cameras");
        QCOMPARE(model.cameras.size(), 1U);
        QCOMPARE(model.images.size(), 5U);
        QCOMPARE_LT(test::worstCameraErrorM(desk_ / "turned-cameras"), kToleranceM);
        for (int index = 0; index < 5; ++index)
            QCOMPARE_LT(std::abs(model.images[index].cameraFromWorld.rotation(2, 2) -
                                 test::shotCamera(index).cameraFromWorld.rotation(2, 2)),
                        0.05);
    }

    void aWrongFocalLengthIsCorrectedAndNamed() {
        for (int index = 0; index < 6; ++index)
            writeJpeg(desk_ / "wrong" / (std::to_string(index) + ".jpg"), shot(index),
                      {.focalPx = 2 * kFocalPx});
        QVERIFY(warningsOf(solve("wrong"), "focal_mismatch").contains("0.jpg"));
        QCOMPARE_LT(std::abs(readColmap(desk_ / "wrong-cameras").cameras.at(0).lens.fx / kFocalPx - 1), 0.05);
    }

    void camerasZoomsAndSizesAreGroupedByThemselves() {
        for (int index = 0; index < 6; ++index) {
            synthetic::Camera camera = test::shotCamera(index);
            if (index % 3 == 1) camera.lens = synthetic::centredLens(320, 240, 460);
            if (index % 3 == 2) camera.lens = synthetic::centredLens(400, 260, 380);
            writeJpeg(desk_ / "mixed" / (std::to_string(index) + ".jpg"), test::photoOfSample(camera),
                      {.focalPx = camera.lens.fx, .model = index % 3 == 2 ? "Other" : "Zoom"});
        }
        QCOMPARE(desk_.run("check mixed").column("cameras", "name"), (QStringList{"Zoom", "Zoom", "Other"}));
        QCOMPARE(test::unusedInputs(solve("mixed")), QStringList());
        QCOMPARE(readColmap(desk_ / "mixed-cameras").cameras.size(), 3U);
        QCOMPARE_LT(test::worstCameraErrorM(desk_ / "mixed-cameras"), 2 * kToleranceM);
    }

    void anyNameWorksThroughEveryStageAndClutterIsIgnored() {
        const fs::path folder = desk_ / "names";
        const std::vector<std::string> names{"-\"写真\" <b>é.JPG", "=a'/same.png", "b/same.png",
                                             std::string(240, 'x') + ".txt"};
        for (std::size_t index = 0; index < names.size(); ++index)
            writeJpeg(folder / names[index], shot(int(index)));
        for (const char* clutter : {"._a.jpg", "Thumbs.db", "notes.txt", "b/same.CR2", "clip.mov"})
            writeFile(folder / clutter, "?");
        const QString command = "reconstruct names --quality draft -o names/out.obj";
        const Outcome first = desk_.run(command);
        QVERIFY2(first.status == 0, qPrintable(first.messages));
        QCOMPARE(first.column("inputs", "used"), QStringList(4, "true"));
        QCOMPARE(warningsOf(first, "turntable"), "");
        QCOMPARE(desk_
                     .run("export names/out.maquette --cameras names/cameras --cloud names/cloud.ply "
                          "--dataset names --report names/report.html")
                     .status,
                 0);
        const ColmapModel model = readColmap(folder / "cameras");
        for (std::size_t index = 0; index < names.size(); ++index)
            QCOMPARE(model.images.at(index).name, names[index]);
        QCOMPARE(desk_.run(command).column("inputs", "name"), first.column("inputs", "name"));
    }

    void aBlurredOrUnrelatedPhotoIsLeftOutWithARemedy() {
        test::writeShots(desk_ / "odd", 4);
        writeJpeg(desk_ / "odd/blurred.jpg", smeared(shot(4), 11));
        writeJpeg(desk_ / "odd/unrelated.jpg", otherScene(0));
        QCOMPARE(test::unusedInputs(desk_.run("check odd")), QStringList{"blurred.jpg"});
        const Outcome outcome = solve("odd");
        QCOMPARE(test::unusedInputs(outcome), (QStringList{"blurred.jpg", "unrelated.jpg"}));
        QVERIFY(outcome.column("inputs", "reason")[4].contains("Take it again, in focus"));
        QVERIFY(outcome.column("inputs", "reason")[5].contains("show something else"));
    }

    void twoScenesAreBothKeptAndTheLargerIsUsed() {
        test::writeShots(desk_ / "two", 5);
        for (int index = 0; index < 3; ++index)
            writeJpeg(desk_ / "two" / ("other" + std::to_string(index) + ".jpg"), otherScene(index));
        QVERIFY(warningsOf(solve("two"), "split").contains("other0.jpg to other2.jpg"));
        QCOMPARE(readColmap(desk_ / "two-cameras").images.size(), 5U);
        QCOMPARE_LT(test::worstCameraErrorM(desk_ / "two-cameras"), kToleranceM);
    }

    void aBreakInTheOverlapKeepsBothParts() {
        test::writeShots(desk_ / "gap", 5);
        for (int index = 0; index < 3; ++index) {
            // From behind and from low down: the paving would link photos from above.
            synthetic::Camera camera = test::shotCamera(16 + index);
            Vec3d eye = camera.cameraFromWorld.centre();
            eye.z = 0.05;
            camera.cameraFromWorld = synthetic::lookAt(eye, {0, 0, 0.08});
            writeJpeg(desk_ / "gap" / ("far" + std::to_string(index) + ".jpg"), test::photoOfSample(camera));
        }
        const Outcome outcome = solve("gap");
        QVERIFY(warningsOf(outcome, "split").contains("far0.jpg to far2.jpg"));
        QVERIFY(outcome.column("inputs", "reason").back().contains("Add photos that overlap both"));
        QCOMPARE(readColmap(desk_ / "gap-cameras").images.size(), 5U);
        QCOMPARE(readColmap(desk_ / "gap-cameras/part-2").images.size(), 3U);
        QCOMPARE_LT(test::worstCameraErrorM(desk_ / "gap-cameras"), kToleranceM);
    }

    void aTurntableBeforeAStillWallGivesTheObject() {
        const Image<Rgba8> wall = otherScene(1);
        for (int index = 0; index < 5; ++index) {
            synthetic::Camera camera = test::shotCamera(0);
            camera.cameraFromWorld =
                camera.cameraFromWorld * Rigid3d{rotationFromAxisAngle(Vec3d{0, 0, radians(12.0) * index})};
            synthetic::Rendering picture = synthetic::render(synthetic::sampleScene(), camera);
            for (std::size_t i = 0; i < wall.pixels.size(); ++i)
                if (picture.depth.pixels[i] == 0) picture.color.pixels[i] = wall.pixels[i];
            writeJpeg(desk_ / "turntable" / (std::to_string(index) + ".jpg"), picture.color,
                      {.focalPx = kFocalPx});
        }
        QCOMPARE(solve("turntable").status, 0);
        const std::vector<ColmapModel::Image> images = readColmap(desk_ / "turntable-cameras").images;
        QCOMPARE(images.size(), 5U);
        const Mat3d turn =
            images[4].cameraFromWorld.rotation * transposed(images[0].cameraFromWorld.rotation);
        QCOMPARE_LT(std::abs(norm(axisAngleOf(turn)) - radians(48.0)), radians(1.0));
        QVERIFY(!warningsOf(desk_.run("run turntable.maquette --until cloud"), "turntable").isEmpty());
    }

    void photosFromOneSpotAreRefusedWithAdvice() {
        for (int index = 0; index < 4; ++index) {
            synthetic::Camera camera = test::shotCamera(0);
            camera.cameraFromWorld =
                Rigid3d{rotationFromAxisAngle(Vec3d{0.02 * (index % 2), 0.07 * index - 0.1, 0})} *
                camera.cameraFromWorld;
            writeJpeg(desk_ / "spot" / (std::to_string(index) + ".jpg"), test::photoOfSample(camera));
        }
        const Outcome outcome = solve("spot");
        QCOMPARE(outcome.errorCode(), "no_baseline");
        QVERIFY(outcome.messages.contains("step sideways"));
    }

    void aVideoGivesSharpFramesSpacedByMotion() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        // Each view is held for three frames, of which the middle one is sharp; the first is held for a long
        // time.
        for (int frame = 0; frame < 45; ++frame) {
            const Image<Rgba8>& view = shot(maxOf(0, frame / 3 - 10));
            writeJpeg(desk_ / ".frames" / (std::to_string(frame) + ".jpg"),
                      frame % 3 == 1 ? view : smeared(view, 3));
        }
        QCOMPARE(QProcess::execute("ffmpeg", {"-v", "error", "-i", (desk_ / ".frames/%d.jpg").c_str(), "-c:v",
                                              "copy", (desk_ / "-walk:1.mp4").c_str()}),
                 0);
        const QString command = "reconstruct ./-walk:1.mp4 --project video --until cameras";
        const Outcome outcome = desk_.run(command);
        QCOMPARE(outcome.column("inputs", "used"), QStringList(5, "true"));
        for (const QString& name : outcome.column("inputs", "name")) QCOMPARE(name.mid(8, 6).toInt() % 3, 1);
        QCOMPARE(desk_.run(command).column("stages", "cached").first(), "true");

        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", "/nowhere");
        const Outcome without = desk_.run("new other ./-walk:1.mp4");
        qputenv("PATH", path);
        QCOMPARE(without.errorCode(), "no_ffmpeg");
        writeFile(desk_ / "list.mp4", "ffconcat version 1.0\nfile .frames/0.jpg\n");
        QCOMPARE(desk_.run("new other list.mp4").errorCode(), "unreadable");
    }

    void checkFindsWhatNeedsNoMatchingAndWritesNothing() {
        test::writeShots(desk_ / "checked", 3);
        fs::copy(desk_ / "checked/0.jpg", desk_ / "checked/copy.jpg");
        writeFile(desk_ / "checked/cut.jpg", readFile(desk_ / "checked/1.jpg", 4000));
        writeJpeg(desk_ / "checked/dark.jpg", {test::kShotWidth, test::kShotHeight}, {.gps = GpsPosition{}});
        const Outcome outcome = desk_.run("check checked");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.column("warnings", "code"),
                 QString("duplicate unreadable bad_exposure small_photos bad_gps").split(' '));
        QCOMPARE(test::unusedInputs(outcome), (QStringList{"copy.jpg", "cut.jpg"}));
        QCOMPARE_GT(outcome.json["estimate"]["disk_bytes"].toDouble(), 0);
        QVERIFY(!fs::exists(desk_ / "checked.maquette"));
    }
};
MAQUETTE_TEST(CapturesTest)

}  // namespace maquette

#include "captures_test.moc"
