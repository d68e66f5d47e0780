#include <fmt/core.h>

#include <sstream>

#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/io/intrinsics.h"
#include "core/sfm/similarity_fit.h"
#include "tests/cli/program.h"
#include "tests/support/depth_files.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

constexpr int kFrames = 8;

std::map<double, Vec3d> centresIn(const fs::path& trajectory) {
    std::map<double, Vec3d> centres;
    std::istringstream lines(readFile(trajectory));
    for (std::string line; std::getline(lines, line);) {
        double time = 0;
        if (Vec3d centre; std::istringstream(line) >> time >> centre.x >> centre.y >> centre.z)
            centres[time] = centre;
    }
    return centres;
}

/// The root mean square after the best rigid fit. The truth's stamps are `timeOffset` earlier.
double trajectoryError(const fs::path& found, const fs::path& truth, double timeOffset = 0) {
    const std::map<double, Vec3d> known = centresIn(truth);
    std::vector<Vec3d> ours, theirs;
    Vec3d meanGap;
    for (const auto& [time, centre] : centresIn(found)) {
        ours.push_back(centre);
        theirs.push_back(known.lower_bound(time - timeOffset - 0.005 - (timeOffset > 0 ? 0.5 : 0))->second);
    }
    const Mat3d rotation = fitSimilarity(ours, theirs).rotation;
    double squares = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
        const Vec3d gap = rotation * ours[i] - theirs[i];
        meanGap += gap / double(ours.size());
        squares += squaredNorm(gap) / double(ours.size());
    }
    return std::sqrt(squares - squaredNorm(meanGap));
}

}  // namespace

class RecordingTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }
    /// Leaves the trajectory in NAME.txt.
    Outcome track(const QString& name, const QString& more = {}) {
        Outcome outcome =
            run(QString("reconstruct %1 --project %1.maquette --until track%2").arg(name, more));
        run(QString("export %1.maquette --trajectory %1.txt").arg(name));
        return outcome;
    }
    double errorOf(const std::string& name, double timeOffset = 0) {
        return trajectoryError(scratch_ / (name + ".txt"), scratch_ / "demo/truth.txt", timeOffset);
    }
    /// The patterns take the frame's number; the depths are multiplied by `factor`.
    void copyDemo(const std::string& depthPattern, const std::string& colorPattern, int factor = 1) {
        for (int frame = 0; frame < kFrames; ++frame) {
            Image<std::uint16_t> depth =
                readDepthImage(scratch_ / fmt::format("demo/depth/{:06}.png", frame));
            for (std::uint16_t& value : depth.pixels) value = std::uint16_t(value * factor);
            writePng(scratch_ / fmt::format(fmt::runtime(depthPattern), frame), depth);
            if (!colorPattern.empty())
                writeFile(scratch_ / fmt::format(fmt::runtime(colorPattern), frame),
                          readFile(scratch_ / fmt::format("demo/color/{:06}.jpg", frame)));
        }
    }

private slots:
    void initTestCase() {
        QCOMPARE(run(QString("demo demo --kind rgbd --count %1 --width 192").arg(kFrames)).status, 0);
    }

    void theDemoBecomesAnUprightMeshInMetres() {
        const Outcome outcome = run("reconstruct demo -o demo.ply");
        QVERIFY2(outcome.status == 0, qPrintable(outcome.messages));
        QCOMPARE(outcome.json["kind"].toString(), "rgbd");
        QCOMPARE(outcome.column("stages", "name"), QString("track cloud mesh simplify texture").split(' '));
        QCOMPARE(outcome.column("inputs", "used"), QStringList(kFrames, "true"));
        QCOMPARE(outcome.column("warnings", "code"), {});
        QCOMPARE(run("export demo.maquette --trajectory demo.txt").status, 0);
        QVERIFY(errorOf("demo") < 0.003);

        const Geometry mesh = readGeometry(scratch_ / "demo.ply");
        Vec3f low = mesh.positions.at(0), high = low;
        for (const Vec3f position : mesh.positions) {
            low = lowest(low, position);
            high = highest(high, position);
        }
        QVERIFY(mesh.faces.size() > 10'000 && !mesh.colors.empty());
        QVERIFY(std::abs(high.x - low.x - 1.8f) < 0.1f && std::abs(high.z - low.z - 0.88f) < 0.15f);
    }

    void readsTumsFoldersWithItsUsualValuesAndSaysSo() {
        copyDemo("tum/depth/130{}.250000.png", "tum/rgb/130{}.262000.jpg", 5);
        QCOMPARE(track("tum").column("warnings", "code"),
                 (QStringList{"assumed_intrinsics", "assumed_units"}));
        QVERIFY(readFile(scratch_ / "tum.txt").starts_with("1300.250000 "));
        QVERIFY(errorOf("tum", 1300) < 0.003);
    }

    void readsSevenScenesAndNoticesNewIntrinsics() {
        copyDemo("seven/seq-01/frame-{:06}.depth.png", "seven/seq-01/frame-{:06}.color.jpg");
        writeFile(scratch_ / "seven/camera-intrinsics.txt", "157.5 0 95.5\n0 157.5 71.5\n0 0 1\n");
        QCOMPARE(track("seven").column("warnings", "code"), QStringList{"assumed_units"});
        QCOMPARE(readFile(scratch_ / "seven.txt"), readFile(scratch_ / "demo.txt"));
        writeFile(scratch_ / "seven/camera-intrinsics.txt", "focal length unknown");
        QCOMPARE(run("run seven.maquette").errorCode(), "bad_intrinsics");
    }

    void rescalesIntrinsicsOfTwiceTheSizeAndRefusesThoseOfAnOddOne() {
        copyDemo("halved/depth/{:06}.png", "halved/color/{:06}.jpg");
        writeFile(scratch_ / "halved/intrinsics.txt", "315 0 191.5\n0 315 143.5\n0 0 1\n");
        QVERIFY(run("check halved").column("warnings", "code").contains("rescaled_intrinsics"));
        QVERIFY(track("halved").column("warnings", "code").contains("rescaled_intrinsics"));
        QVERIFY(errorOf("halved") < 0.003);
        QCOMPARE(run("check halved --set camera.intrinsics=394,394,240,180").errorCode(), "bad_intrinsics");
    }

    void readsDepthAloneAndColorOfAnotherSize() {
        copyDemo("alone/take2_{}.png", "");
        QCOMPARE(track("alone").column("inputs", "used"), QStringList(kFrames, "true"));
        QVERIFY(errorOf("alone") < 0.005);

        QCOMPARE(run(QString("demo large --kind rgbd --count %1 --width 288").arg(kFrames)).status, 0);
        copyDemo("large/depth/{:06}.png", "");
        QCOMPARE(track("large").column("warnings", "code"), {});
        QVERIFY(errorOf("large") < 0.003);
    }

    void readsDepthsOfFloatsAndRefusesThoseOfEightBits() {
        for (const std::string name : {"metres", "millis", "eight"}) {
            for (int frame = 0; frame < kFrames; ++frame) {
                const Image<std::uint16_t> depth =
                    readDepthImage(scratch_ / fmt::format("demo/depth/{:06}.png", frame));
                const fs::path stem = scratch_ / fmt::format("{}/depth/{:06}", name, frame);
                if (name == "metres") writeFile(stem.string() + ".tiff", test::floatTiff(depth, 0.001f));
                if (name == "millis") writeFile(stem.string() + ".exr", test::floatExr(depth, 1));
                if (name == "eight")
                    writePng(stem.string() + ".png", Image<std::uint8_t>(depth.width, depth.height));
            }
            fs::copy(scratch_ / "demo/color", scratch_ / name / "color");
            writeFile(scratch_ / name / "intrinsics.txt", "157.5 157.5 95.5 71.5");
        }
        QCOMPARE(track("metres").column("warnings", "code"), {});
        QCOMPARE(track("millis").column("warnings", "code"), QStringList{"assumed_units"});
        QCOMPARE(readFile(scratch_ / "metres.txt"), readFile(scratch_ / "millis.txt"));
        QVERIFY(errorOf("metres") < 0.003);
        QCOMPARE(run("run millis.maquette --until cloud").status, 0);
        QCOMPARE(run("check eight").errorCode(), "bad_depth");
    }

    void obeysAListOfAssociations() {
        copyDemo("paired/depth/{}.png", "");
        std::string list;
        for (int frame = 0; frame < kFrames; ++frame) {
            const std::string color = fmt::format("rgb/{}.jpg", frame * 3 % kFrames);
            writeFile(scratch_ / "paired" / color,
                      readFile(scratch_ / fmt::format("demo/color/{:06}.jpg", frame)));
            list += fmt::format("{0}.01 {1} {0} depth/{0}.png\r", frame, color);
        }
        writeFile(scratch_ / "paired/associations.txt", list);
        fs::copy(scratch_ / "demo/intrinsics.json", scratch_ / "paired");
        track("paired");
        track("demo");
        QCOMPARE(readFile(scratch_ / "paired.txt"), readFile(scratch_ / "demo.txt"));
        writeFile(scratch_ / "paired/associations.txt", "0 rgb/0.jpg 0 elsewhere/0.png\n");
        QCOMPARE(run("check paired").errorCode(), "bad_list");
    }

    void anImplausibleScaleGetsTheValueToTry() {
        copyDemo("far/depth/{}.png", "far/image/{}.jpg", 5);
        QVERIFY(track("far").column("warnings", "message").join(' ').contains("rgbd.depth_scale=5000"));
        QVERIFY(
            !track("far", " --set rgbd.depth_scale=5000").column("warnings", "code").contains("depth_scale"));
        QVERIFY(errorOf("far") < 0.003);
    }

    void badFramesAreNamedAndTheRestIsKept() {
        copyDemo("list/d/{}.png", "list/c/{}.jpg", 5);
        std::string depths = "\xEF\xBB\xBF# depth maps\r\n", colors;
        for (int frame = 0; frame < kFrames; ++frame) {
            depths += fmt::format("{0} d/{0}.png\r\n", frame);
            colors += fmt::format("{0}.01\tc\\{0}.jpg\n", frame);
        }
        writeFile(scratch_ / "list/depth.txt", depths);
        writeFile(scratch_ / "list/rgb.txt", colors);
        fs::remove(scratch_ / "list/d/1.png");
        fs::remove(scratch_ / "list/c/6.jpg");
        writePng(scratch_ / "list/d/3.png", Image<std::uint16_t>(192, 144));
        writeFile(scratch_ / "list/d/5.png", readFile(scratch_ / "list/d/5.png", 900));

        const Outcome outcome = track("list");
        QCOMPARE(outcome.column("inputs", "used"),
                 QString("true false true false true false true true").split(' '));
        const QStringList reasons = outcome.column("inputs", "reason");
        QVERIFY(reasons[1].contains("missing") && reasons[3].contains("blank") &&
                reasons[5].contains("cut off"));
        QVERIFY(outcome.messages.contains("d/1.png, d/3.png, d/5.png"));
        QVERIFY(outcome.column("warnings", "code").contains("missing_color"));
        QVERIFY(errorOf("list") < 0.003);
        QCOMPARE(run("run list.maquette --until mesh").status, 0);
    }

    void aRecordingsColourImagesAreNoPhotos() {
        QCOMPARE(run("new both.maquette demo/depth demo/color").column("inputs", "used").size(), kFrames);
        QCOMPARE(run("add both.maquette large/color").column("captures", "name"),
                 (QStringList{"demo", "photos"}));
    }

    void readsIntrinsicsAsPeopleSaveThem() {
        for (
            const char* text :
            {"5.005e+02 0 319.5\n0 510 239.5\n0 0 1",
             "# K, 640x480\r\n[[500.5, 0, 319.5], [0, 510, 239.5], [0, 0, 1]]",
             "500,5;0;319,5\n0;510;239,5\n0;0;1", "500.5 0 319.5 0 0 510 239.5 0 0 0 1 0 0 0 0 1",
             "fx=500.5 fy=510 cx=319.5 cy=239.5", R"({"fx": 500.5, "fy": 510, "ppx": 319.5, "ppy": 239.5})",
             R"({"width": 640, "height": 480, "intrinsic_matrix": [500.5, 0, 0, 0, 510, 0, 319.5, 239.5, 1]})"}) {
            writeFile(scratch_ / "k.txt", text);
            const Pinhole camera = readIntrinsics(scratch_ / "k.txt").camera;
            QCOMPARE((QList{camera.fx, camera.fy, camera.cx, camera.cy}),
                     (QList<float>{500.5, 510, 320, 240}));
        }
        for (const char* text : {"", "1 2 3", "{\"fx\": ", R"({"intrinsic_matrix": "none"})"}) {
            writeFile(scratch_ / "k.txt", text);
            QCOMPARE(test::errorCodeOf([&] { return readIntrinsics(scratch_ / "k.txt"); }), "bad_intrinsics");
        }
    }

    void tracksARealRecording() {
        const fs::path desk = test::dataPath("rgbd/desk-xyz");
        if (desk.empty()) QSKIP("The real captures are not here");
        std::string list = readFile(desk / "depth.txt");
        list.resize(list.find('\n', 1000));
        writeFile(scratch_ / "desk/depth.txt", list);
        for (const char* folder : {"depth", "rgb"})
            fs::create_directory_symlink(desk / folder, scratch_ / "desk" / folder);
        const Outcome outcome = track("desk", " --set camera.intrinsics=517.3,516.5,318.6,255.3");
        QVERIFY(outcome.status == 0 && !outcome.column("inputs", "used").contains("false"));
        QVERIFY(trajectoryError(scratch_ / "desk.txt", desk / "truth.txt") < 0.008);
    }
};

MAQUETTE_TEST(RecordingTest)

}  // namespace maquette

#include "recording_test.moc"
