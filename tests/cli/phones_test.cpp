#include <fmt/core.h>

#include <QStandardPaths>
#include <sstream>

#include "core/base/random.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/io/phone_export.h"
#include "core/sfm/similarity_fit.h"
#include "core/synthetic/recording.h"
#include "tests/cli/shots.h"
#include "tests/support/depth_files.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

constexpr int kFrames = 7, kDepthWidth = 160, kPhotoWidth = 320;

/// What the phone saw and believed at one moment. Its world has y up.
struct Moment {
    Image<std::uint16_t> depth;
    Image<Rgba8> photo;
    Rigid3d truth, arkitFromCamera;

    /// With ARKit's axes for the camera too.
    [[nodiscard]] Mat3d arkitRotation() const {
        return arkitFromCamera.rotation * rotationFromAxisAngle(Vec3d{radians(180.0), 0, 0});
    }
    [[nodiscard]] double entry(int row, int column) const {
        return column < 3 ? arkitRotation()(row, column) : arkitFromCamera.translation[row];
    }
};
using Moments = std::vector<Moment>;

const Moments& moments() {
    static const Moments all = [] {
        Moments made;
        const synthetic::Scene scene = synthetic::recordingScene();
        for (int frame = 0; frame < kFrames; ++frame) {
            const synthetic::Camera camera = synthetic::recordingCamera(3 * frame, kDepthWidth);
            const Rigid3d truth = inverse(camera.cameraFromWorld);
            made.push_back(
                {synthetic::sensedDepth(synthetic::render(scene, camera), camera, frame),
                 synthetic::render(scene, synthetic::recordingCamera(3 * frame, kPhotoWidth)).color, truth,
                 Rigid3d{rotationFromAxisAngle(Vec3d{radians(-90.0), 0, 0})} * truth});
        }
        return made;
    }();
    return all;
}

constexpr double kFocal = kPhotoWidth * 525.0 / 640, kCx = kPhotoWidth / 2.0 - 0.5,
                 kCy = kPhotoWidth * 3 / 8.0 - 0.5;

void writeConfidence(const fs::path& path, std::uint8_t level) {
    Image<std::uint8_t> image(kDepthWidth, kDepthWidth * 3 / 4);
    std::ranges::fill(image.pixels, level);
    writePng(path, image);
}

void writeRecord3d(const fs::path& folder, const Moments& all) {
    std::string poses;
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Vec4<double> q = quaternionOf(all[i].arkitRotation());
        const Vec3d t = all[i].arkitFromCamera.translation;
        poses += fmt::format("[{},{},{},{},{},{},{}],[0,0,0,1,9,9,9],", q.x, q.y, q.z, q.w, t.x, t.y, t.z);
        writeFile(folder / fmt::format("depth/{}.exr", 2 * i), test::floatExr(all[i].depth, 0.001f));
        writeJpeg(folder / fmt::format("rgb/{}.jpg", 2 * i), all[i].photo);
    }
    writeFile(folder / "metadata.json",
              fmt::format(R"({{"w":{0},"h":{1},"K":[{2},0,0,0,{2},0,{3},{4},1],"poses":[{5}[]]}})",
                          kPhotoWidth, kPhotoWidth * 3 / 4, kFocal, kCx, kCy, poses));
}

void writeScannerApp(const fs::path& folder, const Moments& all, std::size_t photoStride) {
    for (std::size_t i = 0; i < all.size(); ++i) {
        std::string pose;
        for (int k = 0; k < 12; ++k) pose += fmt::format("{},", all[i].entry(k / 4, k % 4));
        writeFile(
            folder / fmt::format("frame_{:05}.json", i),
            fmt::format(
                R"({{"time":{0},"cameraPoseARFrame":[{1}0,0,0,1],"intrinsics":[{2},0,{3},0,{2},{4},0,0,1]}})",
                i, pose, kFocal, kCx, kCy));
        writePng(folder / fmt::format("depth_{:05}.png", i), all[i].depth);
        writeConfidence(folder / fmt::format("conf_{:05}.png", i), 2);
        if (i % photoStride == 0) writeJpeg(folder / fmt::format("frame_{:05}.jpg", i), all[i].photo);
    }
}

void writePolycam(const fs::path& folder, const Moments& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
        std::string json = fmt::format(R"({{"fx":{0},"fy":{0},"cx":{1},"cy":{2},"width":{3},"height":{4})",
                                       kFocal, kCx, kCy, kPhotoWidth, kPhotoWidth * 3 / 4);
        const std::string name = std::to_string(5'000'000 + i);
        writeFile(folder / "keyframes/cameras" / (name + ".json"), json + '}');
        for (int k = 0; k < 12; ++k)
            json += fmt::format(R"(,"t_{}{}":{})", k / 4, k % 4, all[i].entry(k / 4, k % 4));
        writeFile(folder / "keyframes/corrected_cameras" / (name + ".json"), json + '}');
        writePng(folder / "keyframes/depth" / (name + ".png"), all[i].depth);
        writeConfidence(folder / "keyframes/confidence" / (name + ".png"), 127);
        writeJpeg(folder / "keyframes/images" / (name + ".jpg"), all[i].photo);
    }
    writeJpeg(folder / "thumbnail.jpg", all[0].photo);
}

/// Without its video.
void writeStrayScanner(const fs::path& folder, const Moments& all) {
    std::string odometry = "timestamp, frame, x, y, z, qx, qy, qz, qw\n";
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Vec4<double> q = quaternionOf(all[i].arkitFromCamera.rotation);
        const Vec3d t = all[i].arkitFromCamera.translation;
        odometry += fmt::format("{0}.5, {0:06}, {1}, {2}, {3}, {4}, {5}, {6}, {7}\n", i, t.x, t.y, t.z, q.x,
                                q.y, q.z, q.w);
        writePng(folder / fmt::format("depth/{:06}.png", i), all[i].depth);
    }
    writeFile(folder / "odometry.csv", odometry);
    writeFile(folder / "camera_matrix.csv",
              fmt::format("{0}, 0.0, {1}\n0.0, {0}, {2}\n0.0, 0.0, 1.0", kFocal, kCx, kCy));
}

Moments shaken(double metres, double degrees) {
    Moments all = moments();
    Random random(3);
    const auto noise = [&](double size) {
        return Vec3f{random.normal(), random.normal(), random.normal()}.as<double>() * size;
    };
    for (Moment& moment : all)
        moment.arkitFromCamera =
            moment.arkitFromCamera * Rigid3d{rotationFromAxisAngle(noise(radians(degrees))), noise(metres)};
    return all;
}

std::vector<Vec3d> centresIn(const fs::path& trajectory) {
    std::vector<Vec3d> centres;
    std::istringstream lines(readFile(trajectory));
    for (std::string line, time; std::getline(lines, line);) {
        Vec3d& centre = centres.emplace_back();
        std::istringstream(line) >> time >> centre.x >> centre.y >> centre.z;
    }
    return centres;
}

}  // namespace

class PhonesTest : public QObject {
    Q_OBJECT
    test::Desk desk_;

    Outcome solve(const QString& name) {
        return desk_.must(
            QString("reconstruct %1 --project %1.maquette --until cameras --trajectory %1.txt").arg(name));
    }

    /// The largest distance of a camera from the truth, as it lies or after a similarity fit.
    double errorOf(const std::string& name, bool fits = false) {
        const std::vector<Vec3d> found = centresIn(desk_ / (name + ".txt"));
        std::vector<Vec3d> truth;
        for (const Moment& moment : moments()) truth.push_back(moment.truth.translation);
        if (found.size() != truth.size()) return HUGE_VAL;
        const Similarity fit = fits ? fitSimilarity(found, truth) : Similarity{};
        double worst = 0;
        for (std::size_t i = 0; i < found.size(); ++i) worst = maxOf(worst, norm(fit * found[i] - truth[i]));
        return worst;
    }

private slots:
    void eachAppsExportLiesInThePhonesWorld() {
        writeRecord3d(desk_ / "record3d", moments());
        writeScannerApp(desk_ / "app", moments(), 3);
        writeScannerApp(desk_ / "bare", moments(), kFrames);
        fs::remove(desk_ / "bare/frame_00000.jpg");
        writePolycam(desk_ / "unpacked/polycam", moments());
        writeStrayScanner(desk_ / "stray", moments());
        for (const char* name : {"record3d", "app", "bare", "unpacked", "stray"}) {
            const Outcome outcome = solve(name);
            QCOMPARE(outcome.json["kind"].toString(), "rgbd");
            QCOMPARE(outcome.column("warnings", "message"), {});
            QCOMPARE_LT(std::abs(outcome.column("lenses", "focal_px").at(0).toDouble() - kFocal / 2), 0.01);
            QVERIFY2(errorOf(name) < 0.005, name);
        }
        QVERIFY(readFile(desk_ / "unpacked.txt").starts_with("5.000000 "));
    }

    void theFewPhotosColourTheModel() {
        writeScannerApp(desk_ / "few", moments(), 3);
        const Outcome outcome = desk_.must("reconstruct few --quality draft -o few.glb");
        QCOMPARE(outcome.column("warnings", "message"), {});
        QVERIFY(readFile(desk_ / "few.glb").find("image/jpeg") != std::string::npos);
    }

    void roughPosesAreRefined() {
        writeRecord3d(desk_ / "rough", shaken(0.015, 0.7));
        solve("rough");
        QCOMPARE_LT(errorOf("rough", true), 0.003);
        QCOMPARE_LT(errorOf("rough"), 0.03);
    }

    void thePosesGiveTheScale() {
        Moments all = moments();
        for (Moment& moment : all)
            for (std::uint16_t& depth : moment.depth.pixels) depth = std::uint16_t(depth * 1.08);
        writePolycam(desk_ / "long", all);
        QCOMPARE(solve("long").column("warnings", "code"), QStringList{"rescaled_depths"});
        QCOMPARE_LT(errorOf("long"), 0.008);
    }

    void posesOfAnotherPathAreNotBelieved() {
        writePolycam(desk_ / "wrong", shaken(0.3, 30));
        QVERIFY(solve("wrong").column("warnings", "code").contains("poses_contradicted"));
        QCOMPARE_LT(errorOf("wrong", true), 0.005);
    }

    void unsureDepthsAndDamagedRecordsAreLeftOut() {
        writeScannerApp(desk_ / "gaps", moments(), 1);
        writeConfidence(desk_ / "gaps/conf_00002.png", 0);
        writeFile(desk_ / "gaps/frame_00004.json", "{\"time\": 4");
        fs::remove(desk_ / "gaps/depth_00006.png");
        const Outcome outcome = solve("gaps");
        QCOMPARE(test::unusedInputs(outcome), QStringList{"depth_00002.png"});
        QCOMPARE(outcome.column("warnings", "code"),
                 (QStringList{"missing_poses", "unused_photos", "lost_frames"}));
        writeRecord3d(desk_ / "cut", moments());
        writeFile(desk_ / "cut/metadata.json", readFile(desk_ / "cut/metadata.json", 200));
        QCOMPARE(desk_.run("check cut").errorCode(), "bad_export");
    }

    void photosAloneGetTheirScaleFromThePoses() {
        writePolycam(desk_ / "photos", shaken(0.003, 0.3));
        fs::remove_all(desk_ / "photos/keyframes/depth");
        const Outcome outcome = solve("photos");
        QCOMPARE(outcome.json["kind"].toString(), "photos");
        QCOMPARE(outcome.column("inputs", "used"), QStringList(kFrames, "true"));
        QCOMPARE_LT(errorOf("photos"), 0.015);
        QCOMPARE_LT(errorOf("photos", true), 0.004);
    }

    void strayScannersColoursComeFromItsVideo() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        writeStrayScanner(desk_ / "film", moments());
        for (int i = 0; i < kFrames; ++i)
            writeJpeg(desk_ / fmt::format("stills/{}.jpg", i), moments()[i].photo);
        QCOMPARE(QProcess::execute("ffmpeg", {"-v", "error", "-i", (desk_ / "stills/%d.jpg").c_str(), "-q:v",
                                              "1", "-c:v", "mpeg4", (desk_ / "film/rgb.mp4").c_str()}),
                 0);
        QCOMPARE(solve("film").column("warnings", "message"), {});
        desk_.must("clean film.maquette");
        fs::rename(desk_ / "film", desk_ / "moved");
        desk_.must("relink film.maquette moved");
        QCOMPARE(desk_.must("export film.maquette --run --mesh film.glb").column("warnings", "message"), {});
        QVERIFY(readFile(desk_ / "film.glb").find("image/jpeg") != std::string::npos);

        fs::remove_all(desk_ / "moved/depth");
        const Outcome outcome =
            desk_.must("reconstruct moved --project v.maquette --until cameras --cameras v");
        QCOMPARE(outcome.json["kind"].toString(), "photos");
        const ColmapModel model = readColmap(desk_ / "v");
        QCOMPARE_GE(model.images.size(), 3U);
        for (const ColmapModel::Image& image : model.images)
            QCOMPARE_LT(
                norm(image.cameraFromWorld.centre() - moments().at(image.name[9] - '0').truth.translation),
                0.01);
    }

    void realExportsKeepTheScaleAndUpOfTheirPoses() {
        for (const std::string name : {"record3d", "scanner-app"}) {
            const std::string folder = test::dataPath("phones/" + name);
            if (folder.empty()) QSKIP("The real captures are not here");
            fs::create_directory_symlink(folder, desk_ / ("real-" + name));
            solve(("real-" + name).c_str());
            std::vector<Vec3d> given;
            for (const PhoneExport phone = readPhoneExport(folder).value();
                 const PhoneFrame& frame : phone.frames)
                given.push_back(frame.worldFromCamera.value().translation);
            const std::vector<Vec3d> found = centresIn(desk_ / ("real-" + name + ".txt"));
            QCOMPARE(found.size(), given.size());
            QCOMPARE_LT(std::abs(fitSimilarity(found, given).scale - 1), 0.03);
            for (std::size_t i = 0; i < found.size(); ++i) QCOMPARE_LT(norm(found[i] - given[i]), 0.03);
        }
    }
};

MAQUETTE_TEST(PhonesTest)

}  // namespace maquette

#include "phones_test.moc"
