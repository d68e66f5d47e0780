#include <fmt/core.h>

#include "core/geo/utm.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Outcome;

/// The sample stands for a town 60 m wide, on the central meridian of its zone.
constexpr double kEnlargement = 100, kLatitudeDeg = 47, kLongitudeDeg = 9, kGroundM = 400;
constexpr int kPhotoCount = 7;
const geo::UtmZone kZone{32, true};

Vec3d onMap(Vec3d inSample) {
    const Vec2d site = kZone.project(kLatitudeDeg, kLongitudeDeg);
    return Vec3d{site.x, site.y, kGroundM} + inSample * kEnlargement;
}

GpsPosition gpsOf(Vec3d inSample) {
    const Vec2d perDegree = (kZone.project(kLatitudeDeg + 1e-4, kLongitudeDeg + 1e-4) -
                             kZone.project(kLatitudeDeg, kLongitudeDeg)) /
                            1e-4;
    return {kLatitudeDeg + inSample.y * kEnlargement / perDegree.y,
            kLongitudeDeg + inSample.x * kEnlargement / perDegree.x, onMap(inSample).z};
}

std::string controlList(double heightShiftM) {
    std::string text = "WGS84 UTM 32N\r\n";
    int number = 0;
    for (const Vec3d point : {Vec3d{-0.2, -0.15, 0}, {0.2, -0.1, 0}, {0.15, 0.2, 0}, {-0.1, 0.1, 0.2}}) {
        ++number;
        for (const int photo : {0, 2, 5}) {
            const synthetic::Camera camera = test::shotCamera(photo);
            const Vec2d pixel = camera.lens.project(camera.cameraFromWorld * point);
            const Vec3d place = onMap(point);
            text += fmt::format("{:.3f}\t{:.3f}\t{:.3f}\t{:.1f}\t{:.1f}\t{}.JPG\tP{}\r\n", place.x, place.y,
                                place.z + heightShiftM, pixel.x, pixel.y, photo, number);
        }
    }
    return text;
}

Vec3d originOf(const Outcome& outcome) {
    const QJsonArray origin = outcome.json["georeference"]["origin"].toArray();
    return {origin[0].toDouble(), origin[1].toDouble(), origin[2].toDouble()};
}

}  // namespace

class SurveyTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    double worstCameraErrorM(const QString& project, Vec3d origin) {
        if (desk_.run("export " + project + " --cameras cameras").status != 0) return HUGE_VAL;
        double worst = 0;
        for (const ColmapModel::Image& image : readColmap(desk_ / "cameras").images)
            worst = maxOf(worst, norm(image.cameraFromWorld.centre() + origin -
                                      onMap(test::shotCamera(image.name[0] - '0').cameraFromWorld.centre())));
        return worst;
    }

private slots:
    void initTestCase() {
        for (int photo = 0; photo < kPhotoCount; ++photo) {
            GpsPosition gps = gpsOf(test::shotCamera(photo).cameraFromWorld.centre());
            if (photo == 1) gps = {};
            if (photo == 4) gps.longitudeDeg = -gps.longitudeDeg;
            writeJpeg(desk_ / "site/photos" / (std::to_string(photo) + ".jpg"), test::shot(photo),
                      {.focalPx = test::shotCamera(0).lens.fx, .gps = gps});
        }
    }

    void gpsPutsTheCloudOnTheMap() {
        const Outcome outcome =
            desk_.run("reconstruct site/photos --project site/p --until cloud --quality draft");
        QVERIFY2(outcome.status == 0, qPrintable(outcome.messages));
        QVERIFY(test::warningsOf(outcome, "bad_gps").contains("1.jpg is 0, 0"));
        QVERIFY(test::warningsOf(outcome, "bad_gps").contains("4.jpg lies far"));
        QCOMPARE(outcome.json["georeference"]["crs"].toString(), "EPSG:32632");
        QCOMPARE_LT(worstCameraErrorM("site/p", originOf(outcome)), 0.5);

        QCOMPARE(desk_.run("export site/p --cloud cloud.las").status, 0);
        QVERIFY(readFile(desk_ / "cloud.las").find("UTM zone 32N") != std::string::npos);
        const Geometry cloud = readGeometry(desk_ / "cloud.las");
        const synthetic::Scene scene = synthetic::sampleScene();
        std::size_t near = 0;
        for (std::size_t i = 0; i < cloud.positions.size(); i += 10)
            near += std::abs(scene.distance((cloud.origin + cloud.positions[i].as<double>() - onMap({})) /
                                            kEnlargement)) < 1 / kEnlargement;
        QCOMPARE_GT(near * 10, cloud.positions.size() * 9 / 10);
    }

    void aScaleOverrulesTheMapEverywhereOrNowhere() {
        const auto widthOf = [&](const char* file) {
            const auto [low, high] = std::ranges::minmax(readGeometry(desk_ / file).positions, {}, &Vec3f::x);
            return high.x - low.x;
        };
        const float before = widthOf("cloud.las");
        QVERIFY(desk_.must("edit site/p scale 0,0,0 1,0,0 1").json.contains("georeference"));
        QVERIFY(!desk_.must("edit site/p scale 0,0,0 1,0,0 2").json.contains("georeference"));
        for (const char* file : {"scaled.las", "scaled.ply"}) {
            QCOMPARE(desk_.must(QString("export site/p --cloud ") + file).column("warnings", "code"),
                     QStringList{"off_map"});
            QCOMPARE_LT(std::abs(widthOf(file) / before - 2), 0.001f);
        }
        QVERIFY(readFile(desk_ / "scaled.las").find("UTM") == std::string::npos);
        QVERIFY(desk_.must("edit site/p forget scale").json.contains("georeference"));
    }

    void controlInAnotherZoneIsRefusedByCheckToo() {
        writeFile(desk_ / "zone.txt", controlList(0).replace(10, 2, "33"));
        const Outcome outcome = desk_.run("check site/photos --set control.file=zone.txt");
        if (!test::warningsOf(outcome, "missing_library").isEmpty()) QSKIP("PROJ is not installed");
        QVERIFY(test::warningsOf(outcome, "bad_control").contains("456 km from the photos' GPS"));
    }

    void gpsWithoutHeightsSaysSo() {
        for (int photo = 0; photo < kPhotoCount; ++photo) {
            GpsPosition gps = gpsOf(test::shotCamera(photo).cameraFromWorld.centre());
            gps.altitudeM.reset();
            writeJpeg(desk_ / "flat" / (std::to_string(photo) + ".jpg"), test::shot(photo),
                      {.focalPx = test::shotCamera(0).lens.fx, .gps = gps});
        }
        const Outcome outcome =
            desk_.must("reconstruct flat --project flat.maquette --until cameras --quality draft");
        QVERIFY(!test::warningsOf(outcome, "no_gps_height").isEmpty());
        QVERIFY(outcome.json["georeference"]["gps"]["vertical_error_m"].isNull());
    }

    void controlPointsAreFittedReportedAndFollowTheirFile() {
        writeFile(desk_ / "site/gcp_list.txt", controlList(0));
        const Outcome outcome = desk_.run(
            "reconstruct site/photos --project site/p --until cameras --set gps.enabled=false --set "
            "control.file=site/gcp_list.txt");
        if (outcome.errorCode() == "missing_library") QSKIP("PROJ is not installed");
        QVERIFY2(outcome.messages.contains("Control point P4: off by 0.0"), qPrintable(outcome.messages));
        QCOMPARE(outcome.json["georeference"]["control_points"].toArray().size(), 4);
        QCOMPARE_LT(worstCameraErrorM("site/p", originOf(outcome)), 1);

        std::filesystem::rename(desk_ / "site", desk_ / "moved");
        QCOMPARE(desk_.run("status moved/p").column("stages", "state")[2], "done");
        writeFile(desk_ / "moved/gcp_list.txt", controlList(50));
        QCOMPARE(originOf(desk_.run("run moved/p --until cameras")).z, originOf(outcome).z + 50);
        writeFile(desk_ / "moved/gcp_list.txt", controlList(0).replace(0, 5, "Mars"));
        QCOMPARE(desk_.run("run moved/p --until cameras").errorCode(), "bad_control");
    }

    void aListOfPositionsInTheFolderPlacesTheModel() {
        test::writeShots(desk_ / "listed", kPhotoCount);
        const auto list = [&](double shiftM) {
            std::string text = "EPSG:25832\n";
            for (int photo = 0; photo < kPhotoCount; ++photo) {
                const Vec3d place = onMap(test::shotCamera(photo).cameraFromWorld.centre());
                text += fmt::format("{}.jpg {} {} {}\n", photo, place.x, place.y, place.z + shiftM);
            }
            writeFile(desk_ / "listed/geo.txt", text);
        };
        list(0);
        const Outcome outcome = desk_.must("reconstruct listed --until cameras");
        QCOMPARE(outcome.json["georeference"]["crs"].toString(), "EPSG:25832");
        QCOMPARE_LT(worstCameraErrorM("listed.maquette", originOf(outcome)), 0.5);
        list(100);
        QCOMPARE(originOf(desk_.must("run listed.maquette --until cameras")).z, originOf(outcome).z + 100);
        QVERIFY(!desk_.must("reconstruct listed --until cameras --role geo.txt=other")
                     .json["georeference"]
                     .isObject());
    }
};
MAQUETTE_TEST(SurveyTest)

}  // namespace maquette

#include "survey_test.moc"
