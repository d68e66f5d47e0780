// An edit keeps meaning what the user saw.
#include "core/base/random.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

struct Extent {
    Vec3d low{1e30, 1e30, 1e30}, high = -low;
    double count = 0;

    [[nodiscard]] double width() const { return high.x - low.x; }
};

Extent extentOf(const fs::path& file) {
    const Geometry geometry = readGeometry(file);
    Extent extent{.count = double(geometry.positions.size())};
    for (const Vec3f position : geometry.positions) {
        extent.low = lowest(extent.low, geometry.origin + position.as<double>());
        extent.high = highest(extent.high, geometry.origin + position.as<double>());
    }
    return extent;
}

}  // namespace

class MeaningTest : public QObject {
    Q_OBJECT

    test::Desk desk_;
    const QString quick_ = " --set depth.max_size=120 --set refine.enabled=false";

    Extent cloudOf(const QString& project) {
        desk_.must("export " + project + " --run --cloud cloud.ply");
        return extentOf(desk_ / "cloud.ply");
    }
    /// A scaled and cropped project of that name, with its own photos in the folder of that name.
    Extent edited(const QString& name) {
        test::writeShots(desk_ / name.toStdString(), 5);
        desk_.must(again(name));
        desk_.must("edit " + name + ".maquette scale 0,0,0 1,0,0 10");
        desk_.must("edit " + name + ".maquette crop -5,-5,-5,5,5,15");
        return cloudOf(name + ".maquette");
    }
    QString again(const QString& name) const {
        return "reconstruct " + name + " -o " + name + ".ply --until mesh" + quick_;
    }

private slots:
    void aCropIsReadInTheFrameOfTheLastExports() {
        const Extent expected = edited("stale");
        QCOMPARE_LT(std::abs(expected.width() - 10), 0.1);
        desk_.must("edit stale.maquette undo");
        desk_.must("edit stale.maquette disable 4.jpg");
        desk_.copy("stale.maquette", "solved");
        desk_.must("run solved --until cameras");
        desk_.must("clean stale.maquette --all");
        for (const QString project : {"stale.maquette", "solved"})
            desk_.must("edit " + project + " crop -5,-5,-5,5,5,15");
        const Extent found = cloudOf("stale.maquette");
        QCOMPARE_LT(std::abs(found.width() - 10), 2);
        QCOMPARE(cloudOf("solved").count, found.count);

        desk_.must("edit solved disable 0.jpg");
        fs::remove(desk_ / "solved/exported.frame");
        QCOMPARE(desk_.run("edit solved crop -5,-5,-5,5,5,15").errorCode(), "bad_edit");
    }

    void aFolderThatGainsAPhotoKeepsItsEdits() {
        static_cast<void>(edited("site"));
        desk_.must("edit site.maquette remove 0.jpg");
        writeJpeg(desk_ / "site/5.jpg", test::shot(5));
        for (const QString project : {"", " --project site.maquette"}) {
            const Outcome outcome = desk_.must(again("site") + project);
            QCOMPARE(outcome.column("inputs", "name"), QString("1.jpg 2.jpg 3.jpg 4.jpg 5.jpg").split(' '));
            QVERIFY(outcome.messages.contains("Removed from the project"));
            QCOMPARE_LT(std::abs(extentOf(desk_ / "site.ply").width() - 10), 3);
        }
        QCOMPARE(desk_.must("add site.maquette site/0.jpg").column("inputs", "name").size(), 6);
    }

    void editsFollowPhotosThatAreNumberedAnew() {
        static_cast<void>(edited("shifted"));
        Image<std::uint8_t> mask(32, 24, 255);
        std::fill_n(mask.pixels.begin(), 32 * 12, 0);
        writePng(desk_ / "mask.png", mask);
        desk_.must("edit shifted.maquette mask 0.jpg mask.png");
        desk_.must("edit shifted.maquette disable 4.jpg");
        const Extent expected = cloudOf("shifted.maquette");
        desk_.copy("shifted.maquette", "relinked");
        for (int photo = 4; photo >= 0; --photo)
            fs::rename(desk_ / "shifted" / (std::to_string(photo) + ".jpg"),
                       desk_ / "shifted" / (std::to_string(photo + 1) + ".jpg"));
        desk_.must("relink relinked shifted");
        desk_.must(again("shifted"));
        for (const QString project : {"relinked", "shifted.maquette"}) {
            const Outcome status = desk_.must("status " + project);
            QCOMPARE(status.column("inputs", "name"), QString("1.jpg 2.jpg 3.jpg 4.jpg 5.jpg").split(' '));
            QCOMPARE(test::unusedInputs(status), QStringList{"5.jpg"});
            QCOMPARE(status.column("warnings", "code"), QStringList());
            QCOMPARE(cloudOf(project).count, expected.count);
        }
    }

    void editsAreNotAppliedToAnotherCapture() {
        const Extent expected = edited("swapped");
        desk_.must("edit swapped.maquette disable 4.jpg");
        for (int photo = 0; photo < 5; ++photo)
            writeJpeg(desk_ / "swapped" / (std::to_string(photo) + ".jpg"), test::shot(photo),
                      {.quality = 97});
        const Outcome saved = desk_.must(again("swapped"));
        QVERIFY(test::warningsOf(saved, "lost_edit").contains("4.jpg") &&
                test::unusedInputs(saved).isEmpty());
        QVERIFY(saved.column("warnings", "code").contains("changed_capture"));
        QCOMPARE_LT(std::abs(cloudOf("swapped.maquette").width() - expected.width()), 1);

        for (int photo = 0; photo < 5; ++photo)
            writeJpeg(desk_ / "swapped" / (std::to_string(photo) + ".jpg"), test::shot(9 - photo));
        const std::string mesh = readFile(desk_ / "swapped.ply");
        QCOMPARE(desk_.run(again("swapped")).errorCode(), "lost_edit");
        QCOMPARE(desk_.run("export swapped.maquette --cameras lost").errorCode(), "lost_edit");
        QVERIFY(readFile(desk_ / "swapped.ply") == mesh && !fs::exists(desk_ / "lost"));
        desk_.must("edit swapped.maquette forget");
        QCOMPARE(desk_.must(again("swapped")).column("warnings", "code"), QStringList());
        QCOMPARE(desk_.run("edit swapped.maquette forget").errorCode(), "bad_edit");
    }

    void aRecordingFromATripodKeepsItsSize() {
        desk_.must("demo walk --kind rgbd --count 2 --width 128");
        Random random(1);
        for (int frame = 0; frame < 10; ++frame) {
            Image<std::uint16_t> depth = readDepthImage(desk_ / "walk/depth/000000.png");
            for (std::uint16_t& value : depth.pixels) value += value > 0 ? random.below(5) - 2 : 0;
            writePng(desk_ / "tripod/depth" / (std::to_string(frame) + ".png"), depth);
        }
        fs::copy(desk_ / "walk/intrinsics.json", desk_ / "tripod");
        desk_.must("new still tripod");
        static_cast<void>(cloudOf("still"));
        desk_.must("edit still scale 0,0,0 1,0,0 1");
        desk_.must("edit still crop -0.5,-9,-9,0.5,9,9");
        const Extent before = cloudOf("still");
        desk_.must("edit still disable depth/0.png depth/1.png");
        QCOMPARE_LT(std::abs(cloudOf("still").width() / before.width() - 1), 0.01);
        QCOMPARE_LT(std::abs(cloudOf("still").count / before.count - 1), 0.03);
    }

    void scansKeepTheirMapCoordinates() {
        desk_.must("demo near --kind scans --count 2 --width 96");
        for (const char* name : {"scan00.ply", "scan01.ply"}) {
            Geometry scan = readGeometry(desk_ / "near" / name);
            scan.origin += Vec3d{500'000, 5'205'000, 400};
            writeGeometry(desk_ / "far" / (std::string("a ") + name), scan, {.isReconstruction = false});
        }
        desk_.must("new mapped far");
        desk_.must("edit mapped crop 500000,5204000,0,500001,5206000,900");
        const Extent before = cloudOf("mapped");
        QVERIFY(before.low.x >= 500'000 - 1e-6 && before.width() > 0.1);
        QCOMPARE(desk_.must("edit mapped scale 0,0,0 1,0,0 1").column("warnings", "code"), QStringList());
        QCOMPARE_LT(norm(cloudOf("mapped").low - before.low), 1e-6);
        QCOMPARE(desk_.must("edit mapped scale 0,0,0 1,0,0 2").column("warnings", "code"),
                 QStringList{"off_map"});
        QCOMPARE_LT(norm(cloudOf("mapped").low - before.low), 2);
        QCOMPARE(desk_.must("export mapped --poses poses.txt").column("warnings", "code"),
                 QStringList{"off_map"});
        QVERIFY(readFile(desk_ / "poses.txt").starts_with("\"a scan00.ply\" 2 "));
    }

    void whatWasErasedStaysErased() {
        test::writeShots(desk_ / "holed", 4);
        desk_.must("reconstruct holed --project hole -o hole.ply");
        const std::vector<Vec3f> before = readGeometry(desk_ / "hole.ply").positions;
        const Vec3f spot = before[before.size() / 2];
        const auto countNear = [&] {
            return std::ranges::count_if(readGeometry(desk_ / "hole.ply").positions, [&](Vec3f p) {
                return std::abs(p.x - spot.x) < 0.06f && std::abs(p.y - spot.y) < 0.06f;
            });
        };
        QCOMPARE_GT(countNear(), 5);
        desk_.must(QString::asprintf(
            "edit hole erase points 1,0,0,%f,0,1,0,%f,0,0,0,1 -0.1,-0.1,0.1,-0.1,0.1,0.1,-0.1,0.1", -spot.x,
            -spot.y));
        desk_.must("export hole --run --mesh hole.ply");
        QCOMPARE(countNear(), 0);
    }

    void oddNamesOutliveTheTripThroughAModel() {
        test::writeShots(desk_ / "odd", 3);
        fs::rename(desk_ / "odd/1.jpg", desk_ / "odd/a\\b.jpg");
        desk_.must("reconstruct odd --project odd1 --cameras odd-model");
        writeFile(desk_ / "list.txt", "");
        const Outcome back = desk_.must(
            "reconstruct odd odd-model --project odd2 --until cameras --set control.file=list.txt");
        QCOMPARE(test::unusedInputs(back), QStringList());
        QVERIFY(back.column("warnings", "code").contains("unused_control"));
    }
};
MAQUETTE_TEST(MeaningTest)

}  // namespace maquette

#include "meaning_test.moc"
