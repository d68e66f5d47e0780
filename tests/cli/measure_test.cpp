#include <fmt/core.h>

#include <numbers>

#include "core/io/colmap.h"
#include "core/io/control_list.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using std::numbers::pi;

constexpr int kPhotoCount = 10;
constexpr double kFootM = 2, kTopM = 0.5, kHeightM = 1.2;

synthetic::Camera cameraOf(int photo) {
    const double angle = 2 * pi * photo / kPhotoCount;
    return {synthetic::centredLens(480, 360, 480),
            synthetic::lookAt({4 * std::cos(angle), 4 * std::sin(angle), 9.0 + photo % 2},
                              {0.3 * (photo % 3), 0, 0})};
}

Vec2d pixelOf(int photo, Vec3d point) {
    return cameraOf(photo).lens.project(cameraOf(photo).cameraFromWorld * point);
}

/// On the ground around the heap.
std::vector<Vec3d> ring(int count, double turn = 0) {
    std::vector<Vec3d> points;
    for (int i = 0; i < count; ++i)
        points.push_back(
            {2.7 * std::cos(turn + 2 * pi * i / count), 2.7 * std::sin(turn + 2 * pi * i / count), 0});
    return points;
}

}  // namespace

class MeasureCommandTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    /// Clicks on the model where the first photo shows these true points.
    QString picked(const std::vector<Vec3d>& points) {
        desk_.must("export p --mesh mesh.ply --cameras cameras");
        const Geometry mesh = readGeometry(desk_ / "mesh.ply");
        const ColmapModel model = readColmap(desk_ / "cameras");
        const auto& image = *std::ranges::find(model.images, "0.jpg", &ColmapModel::Image::name);
        QStringList words;
        for (const Vec3d point : points) {
            const Vec3d eye = image.cameraFromWorld.centre();
            const Vec3d ray = transposedTimes(image.cameraFromWorld.rotation,
                                              model.cameras[image.camera].lens.bearing(pixelOf(0, point)));
            double range = HUGE_VAL;
            for (const Vec3i face : mesh.faces) {
                const auto at = [&](int i) {
                    return mesh.origin + mesh.positions[face[i]].as<double>() - eye;
                };
                const Vec3d normal = cross(at(1) - at(0), at(2) - at(0));
                const auto side = [&](int i) { return dot(ray, cross(at(i), at((i + 1) % 3))); };
                if (std::max({side(0), side(1), side(2)}) <= 0)
                    range = minOf(range, dot(normal, at(0)) / dot(normal, ray));
            }
            const Vec3d hit = eye + ray * range;
            words << QString::asprintf("%.7f,%.7f,%.7f", hit.x, hit.y, hit.z);
        }
        return words.join(' ');
    }

    void expect(const QString& what, const char* unit, double truth, double share) {
        const QJsonObject json = desk_.must("measure p " + what).json;
        const double error = json["value"].toDouble() - truth, uncertainty = json["uncertainty"].toDouble();
        qInfo("%s: off by %.3f %%, with ± %.2f %% stated", qPrintable(json["kind"].toString()),
              100 * error / truth, 100 * uncertainty / truth);
        QCOMPARE(json["unit"].toString(), unit);
        QCOMPARE_LT(std::abs(error), share * truth);
        QCOMPARE_LT(std::abs(error), uncertainty);
        QCOMPARE_LT(uncertainty, share * truth);
    }

private slots:
    void initTestCase() {
        synthetic::Scene scene;
        scene.add(synthetic::box({0, 0, -1}, {8, 8, 1}), {.grain = 0.6f});
        scene.add(synthetic::cone({}, kFootM, kTopM, kHeightM),
                  {.color = {0.6f, 0.6f, 0.62f}, .grain = 0.5f});
        for (int photo = 0; photo < kPhotoCount; ++photo)
            writeJpeg(desk_ / "photos" / (std::to_string(photo) + ".jpg"),
                      render(scene, cameraOf(photo)).color, {.focalPx = 480});
        desk_.must("reconstruct photos --project p --until mesh");
    }

    void saysThatThereIsNoScale() {
        const QJsonObject json = desk_.must("measure p distance 0,0,0 3,4,0 3,4,-1").json;
        QCOMPARE(json["value"].toDouble(), 6.0);
        QCOMPARE(json["unit"].toString(), "model");
        QCOMPARE(desk_.run("measure p angle 0,0,0 1,0,0").errorCode(), "usage");
    }

    void measuresAHeap() {
        const std::vector<Vec3d> ends = ring(4, 1);
        desk_.must("edit p bar " + picked({ends[0], ends[2]}) + " 5400mm");
        desk_.must("edit p bar " + picked({ends[1], ends[3]}) + " 5.4");
        const Vec3d top{0.1, 0.1, kHeightM}, foot{-2.5, 1.5, 0};
        expect("distance " + picked({top, foot}) + " --name slope", "m", norm(top - foot), 0.005);
        expect("area " + picked(ring(4)), "m2", 2 * square(2.7), 0.01);
        expect("volume " + picked(ring(8)) + " --name <heap>", "m3",
               pi * kHeightM * (square(kFootM) + kFootM * kTopM + square(kTopM)) / 3, 0.02);
        expect("section " + picked(ring(2)) + " -o cut.csv", "m",
               5.4 + 2 * (std::hypot(kFootM - kTopM, kHeightM) - (kFootM - kTopM)), 0.02);
        QVERIFY(readFile(desk_ / "cut.csv").starts_with("line,along,up,x,y,z\n1,0.0"));
        desk_.must("export p --report report.html");
        for (const char* text : {"&#60;heap&#62;", "Scale bars"})
            QVERIFY(readFile(desk_ / "report.html").find(text) != std::string::npos);
    }

    void keptMeasurementsOutliveANewSolve() {
        const auto slope = [&] {
            return desk_.must("measure p list").json["measurements"].toArray().at(0)["value"].toDouble();
        };
        const double before = slope();
        desk_.must("edit p disable 4.jpg");
        QCOMPARE(desk_.run("measure p list").errorCode(), "stale");
        desk_.must("run p --until cameras");
        QCOMPARE_LT(std::abs(slope() / before - 1), 0.001);
        desk_.must("edit p undo");
        desk_.must("edit p unmeasure slope");
        QCOMPARE(desk_.must("measure p list").column("measurements", "name"), QStringList{"<heap>"});
        desk_.must("edit p forget scale");
    }

    void marksAreMatchedAndACheckPointStaysOutOfTheFit() {
        const std::vector<Vec3d> points = ring(5);
        std::string list;
        for (int i = 0; i < 5; ++i)
            list += fmt::format("P{},{:.4f},{:.4f},{}\n", i, 500'000 + points[i].x, 5'200'000 + points[i].y,
                                i == 4 ? 400.1 : 400);
        writeFile(desk_ / "points.csv", list);
        QCOMPARE(desk_.run("edit p control-import points.csv").errorCode(), "bad_control");
        desk_.must("edit p control-import points.csv EPSG:32632");
        QVERIFY(
            test::warningsOf(desk_.must("run p --until cameras"), "bad_control").contains("not used yet"));
        for (int i = 0; i < 5; ++i) {
            const Vec2d a = pixelOf(0, points[i]), b = pixelOf(3, points[i]);
            desk_.must(
                QString::asprintf("edit p control-mark P%d 0.jpg %f,%f 3.jpg %f,%f", i, a.x, a.y, b.x, b.y));
            desk_.must(QString("edit p control-match P%1").arg(i));
        }
        QVERIFY(desk_.must("run p --until cameras --set control.check=P4")
                    .column("audit", "name")
                    .contains("control_check"));
        const QJsonArray rows = desk_.must("control p -o marks.txt").json["points"].toArray();
        QCOMPARE(rows[4]["role"].toString(), "check");
        QCOMPARE_LT(std::abs(rows[4]["offset_m"][2].toDouble() + 0.1), 0.02);
        QCOMPARE_LT(rows[0]["error_m"].toDouble(), 0.01);

        std::vector<std::string> names;
        for (int photo = 0; photo < kPhotoCount; ++photo) names.push_back(std::to_string(photo) + ".jpg");
        const ControlList marked = parseControlList(readFile(desk_ / "marks.txt"), names, "marks.txt");
        for (int i = 0; i < 5; ++i) {
            QCOMPARE(marked.points.at(i).marks.size(), std::size_t(kPhotoCount));
            for (const auto& [photo, pixel] : marked.points[i].marks)
                QCOMPARE_LT(norm(pixel - pixelOf(photo, points[i])), 0.5);
        }
        const QJsonObject point = desk_.must("measure p point 500001,5200002,400").json;
        QCOMPARE(point["crs"].toString(), "EPSG:32632");
        QCOMPARE(point["value"][1].toDouble(), 5'200'002.0);

        writeFile(desk_ / "list.csv", readFile(desk_ / "marks.txt"));
        desk_.must("run p --until mesh --set control.file=list.csv");
        QCOMPARE(desk_.run("control p -o list.csv").errorCode(), "bad_output");
        QCOMPARE(desk_.run("measure p section 499998,5200000,400 500002,5200000,400 -o list.csv").errorCode(),
                 "bad_output");
        QCOMPARE(readFile(desk_ / "list.csv"), readFile(desk_ / "marks.txt"));
    }
};
MAQUETTE_TEST(MeasureCommandTest)

}  // namespace maquette

#include "measure_test.moc"
