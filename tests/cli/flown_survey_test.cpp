#include <fmt/core.h>

#include <QJsonDocument>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/geo/map_frame.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::Outcome;

constexpr int kLines = 3, kPerLine = 6, kWidth = 480, kHeight = 360;
constexpr int kChecksAcross = 6, kChecks = kChecksAcross * kChecksAcross;
constexpr double kFocalPx = 450, kFlyingHeightM = 30, kResolutionM = kFlyingHeightM / kFocalPx;
constexpr double kSpeed = 10, kReadoutS = 0.03, kMarkErrorPx = 0.2;

enum class Shutter { Global, Rolling, RollingAtOneHeading };

synthetic::Scene hillsHousesAndTrees() {
    using synthetic::box, synthetic::cone, synthetic::gable, synthetic::Material, synthetic::Scene,
        synthetic::sphere;
    const Material grass{{0.5f, 0.58f, 0.33f}, {0.3f, 0.26f, 0.18f}, 2.5f},
        tiles{{0.7f, 0.35f, 0.25f}, {0.3f, 0.2f, 0.2f}, 1.5f};
    Scene scene;
    scene.add(box({0, 0, -1}, {200, 200, 1}), grass);
    scene.add(sphere({-12, 10, -27}, 30), grass);
    scene.add(sphere({14, -12, -38}, 40), grass);
    for (const Vec3d foot : {Vec3d{8, 8, 0}, {-7, -10, 0}}) {
        scene.add(box(foot, {6, 4, 3}, 20), tiles);
        scene.add(gable(foot + Vec3d{0, 0, 3}, {6.5, 4.5, 1.8}, 20), tiles);
        scene.add(cone(foot + Vec3d{-5, 4, 0}, 1.5, 0.1, 5), grass);
    }
    return scene;
}

Vec3d onGround(const synthetic::Scene& scene, Vec2d place) {
    Vec3d point{place.x, place.y, 10};
    for (int step = 0; step < 200; ++step) point.z -= scene.distance(point);
    return point;
}

/// Back and forth along y.
synthetic::Camera cameraOf(int photo, Shutter shutter) {
    Random random(7 + qgetenv("SEED").toInt(), photo);
    const int line = photo / kPerLine;
    const double way = line % 2 == 0 ? 1 : -1, heading = shutter == Shutter::RollingAtOneHeading ? 1 : way;
    const auto noise = [&] { return Vec3d{random.normal(), random.normal(), random.normal()}; };
    const Vec3d eye =
        Vec3d{11.0 * (line - 1), way * 6.5 * (photo % kPerLine - 2.5), kFlyingHeightM} + noise() * 0.2;
    const Mat3d rotation =
        rotationFromAxisAngle(noise() * 0.03) * Mat3d{{{heading, 0, 0}, {0, -heading, 0}, {0, 0, -1}}};
    Lensd lens = synthetic::centredLens(kWidth, kHeight, kFocalPx, -0.03);
    lens.rolls = lens.travels = shutter != Shutter::Global;
    if (lens.travels) lens.travel = {rotation * Vec3d{0, way * kSpeed, 0}, kReadoutS};
    return {lens, {rotation, -(rotation * eye)}};
}

/// The scene lies in New York, whose surveyors count in feet.
MapFrame siteIn(const std::string& system) {
    std::vector<Vec3d> origin{{988'000, 212'000, 100}};
    const geo::Crs crs = geo::convertToMetres("EPSG:2263+6360", origin, "site");
    return {geo::deliveryOfSurvey(crs, origin[0], true, {system}), true};
}

void writeFlight(const std::filesystem::path& folder, Shutter shutter) {
    const synthetic::Scene scene = hillsHousesAndTrees();
    const MapFrame site = siteIn("");
    Random random(3 + qgetenv("SEED").toInt());
    for (int photo = 0; photo < kLines * kPerLine; ++photo) {
        const synthetic::Camera camera = cameraOf(photo, shutter);
        const Vec3d place = site.placeFromWorld(camera.cameraFromWorld.centre() +
                                                Vec3d{random.normal(), random.normal(), random.normal()});
        writeJpeg(folder / fmt::format("{:02}.jpg", photo), synthetic::render(scene, camera).color,
                  {.focalPx = kFocalPx, .gps = GpsPosition{place.y, place.x, place.z + 33}});
    }
    std::string list = "EPSG:2263+6360\n";
    std::vector<Vec2d> places{{-14, -17}, {14, -17}, {14, 17}, {-14, 17}, {0, 0}};
    // The root mean square of a few checks would differ by a third between two flights, by chance alone.
    for (int row = 0; row < kChecksAcross; ++row)
        for (int column = 0; column < kChecksAcross; ++column)
            places.push_back({5.6 * (column - 2.5), 6.6 * (row - 2.5)});
    for (std::size_t number = 0; number < places.size(); ++number) {
        const Vec3d point = onGround(scene, places[number]), onMap = site.mapFromWorld(point);
        for (int photo = 0; photo < kLines * kPerLine; ++photo) {
            const auto [lens, pose] = cameraOf(photo, shutter);
            Vec2d pixel;
            for (int round = 0; round < 5; ++round) pixel += lens.residual(pose * point, pixel);
            pixel += Vec2d{random.normal(), random.normal()} * kMarkErrorPx;
            if (minOf(pixel.x, pixel.y) > 0 && pixel.x < kWidth && pixel.y < kHeight)
                list += fmt::format("{:.3f} {:.3f} {:.3f} {:.2f} {:.2f} {:02}.jpg P{}\n", onMap.x, onMap.y,
                                    onMap.z, pixel.x, pixel.y, photo, number);
        }
    }
    writeFile(folder.string() + ".txt", list);
}

Vec3d vectorOf(const QJsonValue& list) {
    return {list[0].toDouble(), list[1].toDouble(), list[2].toDouble()};
}

/// On the level and in height, in pixels of ground resolution.
Vec2d checkErrorsOf(const Outcome& outcome) {
    const QJsonValue accuracy = outcome.json["georeference"]["accuracy"];
    return Vec2d{accuracy["horizontal_error_m"].toDouble(1e9), accuracy["vertical_error_m"].toDouble(1e9)} /
           kResolutionM;
}

/// The median distance from the true surface, in pixels of ground resolution.
double cloudErrorOf(const Geometry& cloud, const MapFrame& site, Vec3d offset = {}) {
    const synthetic::Scene scene = hillsHousesAndTrees();
    return quantile(thinned(cloud.positions, 2000), 0.5, [&](Vec3f position) {
        return std::abs(scene.distance(site.worldFromMap(offset + cloud.origin + position.as<double>()))) /
               kResolutionM;
    });
}

}  // namespace

class FlownSurveyTest : public QObject {
    Q_OBJECT

    test::Desk desk_;
    Vec2d atRest_;

    Outcome fly(const QString& name, Shutter shutter) {
        writeFlight(desk_ / name.toStdString(), shutter);
        QStringList checks;
        for (int check = 0; check < kChecks; ++check) checks << QString("P%1").arg(5 + check);
        return desk_.must(QString("reconstruct %1 --quality draft --set control.file=%1.txt --set "
                                  "control.check=%2 --set features.max_count=2000 --set "
                                  "depth.max_size=240 --until cameras")
                              .arg(name, checks.join(',')));
    }

    [[nodiscard]] QJsonObject offsetFile(const char* name) const {
        return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(desk_ / name))).object();
    }

private slots:
    void initTestCase() {
        if (test::errorCodeOf([] { return siteIn(""); }) == "missing_library") QSKIP("PROJ is not installed");
    }

    void checkPointsAreWithinAPixel() {
        const Outcome outcome = fly("still", Shutter::Global);
        atRest_ = checkErrorsOf(outcome);
        qInfo("check points: %.2f pixels on the level, %.2f in height", atRest_.x, atRest_.y);
        QCOMPARE(outcome.json["georeference"]["accuracy"]["check_points"].toInt(), kChecks);
        QCOMPARE_LT(atRest_.x, 1);
        QCOMPARE_LT(atRest_.y, 2);
        QVERIFY(!outcome.json["lenses"][0]["rolling_shutter"].toBool());
        QCOMPARE(outcome.json["georeference"]["crs"].toString(), "EPSG:26918");
        QCOMPARE(outcome.json["coordinates"]["crs"].toString(), "EPSG:2263+6360");
        QCOMPARE(outcome.json["coordinates"]["height_unit"].toString(), "US survey foot");
        QVERIFY(outcome.messages.contains(
            "Heights are measured from the datum North American Vertical Datum 1988."));

        const Outcome unchecked = desk_.must("run still.maquette --until cameras --set control.check=");
        QVERIFY(!unchecked.json["georeference"]["accuracy"]["checked"].toBool(true));
        desk_.must("export still.maquette --report report.html");
        QVERIFY(readFile(desk_ / "report.html").find("The accuracy is unchecked") != std::string::npos);
    }

    void aRollingShutterCostsLittle_data() {
        QTest::addColumn<int>("shutter");
        QTest::newRow("turning") << int(Shutter::Rolling);
        QTest::newRow("level") << int(Shutter::RollingAtOneHeading);
    }
    void aRollingShutterCostsLittle() {
        QFETCH(int, shutter);
        const Outcome outcome = fly(QTest::currentDataTag(), Shutter(shutter));
        const Vec2d errors = checkErrorsOf(outcome);
        qInfo("check points: %.2f pixels on the level, %.2f in height", errors.x, errors.y);
        QCOMPARE(outcome.json["verdict"].toString(), "sound");
        QCOMPARE(outcome.json["lenses"].toArray().size(), 1);
        QVERIFY(outcome.json["lenses"][0]["rolling_shutter"].toBool());
        QCOMPARE_LT(norm(errors), 1.5 * norm(atRest_));
        QCOMPARE_LT(errors.x, 0.35);  // Without the travel it is over twice this.
    }

    void photosJoinAHeldSurveyAsAccurately() {
        desk_.copy("turning.maquette", "grown");
        for (const char* edit : {"disable 16.jpg 17.jpg", "solve-anew"})
            desk_.must(QString("edit grown ") + edit);
        const Outcome before = desk_.must("run grown --until cameras");
        desk_.must("edit grown enable 16.jpg 17.jpg");
        const Outcome after = desk_.must("run grown --until cameras");
        const Vec2d errors = checkErrorsOf(after);
        qInfo("check points: %.2f pixels on the level, %.2f in height", errors.x, errors.y);
        const QJsonValue figures = after.json["stages"][2]["figures"];
        QCOMPARE(figures["photos_placed"].toInt(), kLines * kPerLine);
        QCOMPARE(figures["cameras_held"].toInt(), kLines * kPerLine - 2);
        QCOMPARE(after.json["georeference"]["origin"], before.json["georeference"]["origin"]);
        QCOMPARE(after.json["verdict"].toString(), "sound");
        QCOMPARE_LT(norm(errors), 1.5 * norm(atRest_));
    }

    void theCloudIsStraightAndClassedInTheSurveysFeet() {
        desk_.must("export turning.maquette --run --cloud a.las");
        GeometryExtras extras;
        const Geometry cloud = readGeometry(desk_ / "a.las", &extras, ReadFor::Converting);
        QCOMPARE(extras.crsWkt, siteIn("").system().wkt);
        qInfo("cloud: %.2f pixels", cloudErrorOf(cloud, siteIn("")));
        QCOMPARE_LT(cloudErrorOf(cloud, siteIn("")), 0.5);
        const std::vector<float>& classes = extras.records.fields[PointRecords::kClass];
        QCOMPARE_GT(std::ranges::count(classes, 2), std::ssize(classes) / 2);
        QCOMPARE_GT(std::ranges::count(classes, 1), std::ssize(classes) / 100);
    }

    void exportsTakeTheMapsCoordinatesOrAnOffset() {
        const MapFrame site = siteIn("");
        desk_.must("export turning.maquette --cloud a[1].ply --cameras cameras --coordinates offset");
        QCOMPARE(offsetFile("a[1].ply.offset.json")["crs"].toString(), "EPSG:2263+6360");
        const Vec3d offset = vectorOf(offsetFile("a[1].ply.offset.json")["offset"]);
        QCOMPARE_LT(norm(offset - site.origin()), 50);
        QCOMPARE_LT(cloudErrorOf(readGeometry(desk_ / "a[1].ply"), site, offset), 0.5);
        QVERIFY(vectorOf(offsetFile("cameras/offset.json")["offset"]) == offset);

        desk_.must("export turning.maquette --cloud a[1].ply --cameras cameras --coordinates map");
        QCOMPARE_LT(cloudErrorOf(readGeometry(desk_ / "a[1].ply"), site), 0.5);
        const SparseModel model = sparseModelOf(readColmap(desk_ / "cameras"));
        for (int photo = 0; photo < kLines * kPerLine; ++photo)
            QCOMPARE_LT(norm(site.worldFromMap(model.photos[photo].cameraFromWorld.centre()) -
                             cameraOf(photo, Shutter::Rolling).cameraFromWorld.centre()),
                        0.5);
        // The poses still see their points, but for the shutter, which the format cannot hold.
        QCOMPARE_LT(
            quantile(model.points, 0.9,
                     [&](const TiePoint& point) {
                         const Observation& seen = point.track[0];
                         return norm(model.lensOf(seen.photo)
                                         .residual(model.photos[seen.photo].cameraFromWorld * point.position,
                                                   seen.pixel.as<double>()));
                     }),
            3);

        desk_.must("export turning.maquette --cloud a[1].ply --cameras cameras");
        QVERIFY(!exists(desk_ / "a[1].ply.offset.json") && !exists(desk_ / "cameras/offset.json"));
        const Vec3d point = site.mapFromWorld({3, 4, 0});
        const Outcome measured = desk_.must(QString::fromStdString(
            fmt::format("measure turning.maquette point {:.4f},{:.4f},{:.4f}", point.x, point.y, point.z)));
        QCOMPARE_LT(norm(vectorOf(measured.json["value"]) - point), 0.001);
    }

    void anotherSystemIsDeliveredWithItsAccuracy() {
        QCOMPARE(desk_.run("set turning.maquette map.crs=EPSG:4326").errorCode(), "bad_setting");
        desk_.must("set turning.maquette map.crs=EPSG:32618");
        const Outcome outcome = desk_.must("export turning.maquette --cloud b.las");
        QVERIFY(test::warningsOf(outcome, "datum_changed").contains("good only to"));
        QCOMPARE_LT(cloudErrorOf(readGeometry(desk_ / "b.las"), siteIn("EPSG:32618")), 0.5);
        const Outcome status = desk_.must("status turning.maquette");
        QCOMPARE_GT(status.json["coordinates"]["change"]["accuracy_m"].toDouble(), 0.1);
        // Its heights stay in feet.
        QCOMPARE(desk_.run("export turning.maquette --cameras cameras --coordinates map").errorCode(),
                 "bad_output");
    }
};
MAQUETTE_TEST(FlownSurveyTest)

}  // namespace maquette

#include "flown_survey_test.moc"
