#include "core/geo/map_frame.h"

#include "core/geo/tangent_frame.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// In the tangent frame at one surveyed point.
MapFrame frameAt(const std::string& system, Vec3d point, const DeliveryOptions& options = {}) {
    std::vector<Vec3d> points{point};
    const geo::Crs crs = geo::convertToMetres(system, points, "list");
    return {geo::deliveryOfSurvey(crs, points[0], true, options), true};
}

QString codesOf(const MapFrame& frame) {
    QStringList codes;
    for (const Warning& warning : frame.warnings()) codes << warning.code.c_str();
    return codes.join(' ');
}

constexpr double kSurveyFootM = 1200.0 / 3937;
constexpr Vec3d kNewYorkFt{988'000, 212'000, 100};

}  // namespace

class MapFrameTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (test::errorCodeOf([] { return frameAt("EPSG:4326", {}); }) == "missing_library")
            QSKIP("PROJ is not installed");
    }

    void aSurveyComesBackInItsOwnSystem_data() {
        QTest::addColumn<QString>("system");
        QTest::addColumn<QList<double>>("at");
        QTest::addColumn<QString>("name");
        QTest::addColumn<double>("heightUnitM");
        const auto row = [](const char* system, Vec3d at, const char* name, double heightUnitM) {
            QTest::newRow(system) << system << QList<double>{at.x, at.y, at.z} << name << heightUnitM;
        };
        row("WGS84 UTM 17N", {310'000, 4'545'000, 220}, "EPSG:32617", 1);
        row("+proj=utm +zone=11 +datum=WGS84", {235'270, 3'811'198, 0}, "EPSG:32611", 1);
        row("EPSG:2263", kNewYorkFt, "EPSG:2263", kSurveyFootM);
        row("EPSG:2263+5703", kNewYorkFt, "EPSG:2263+5703", 1);
        row("EPSG:26918+6360", {585'000, 4'510'000, 300}, "EPSG:26918+6360", kSurveyFootM);
        row("EPSG:26742", {2'000'000, 300'000, 100}, "EPSG:26742", kSurveyFootM);
        row("EPSG:5070", {0, 1'700'000, 300}, "EPSG:5070", 1);
        row("EPSG:3857", {1'000'000, 6'000'000, 300}, "EPSG:3857", 1);
        row("EPSG:27572", {600'000, 2'400'000, 50}, "EPSG:27572", 1);
        row("EPSG:31467", {3'500'000, 5'400'000, 300}, "EPSG:31467", 1);
        row("EPSG:2053", {50'000, 2'900'000, 1500}, "EPSG:2053", 1);
        row("+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,74,418 +units=ft", {900, 17e6, 9},
            "+proj=tmerc +lon_0=9 +ellps=bessel +towgs84=598,74,418 +units=ft", 0.3048);
        row("local", {1000, 5000, 100}, "Site grid", 1);
        row("LOCAL ft", {1000, 5000, 100}, "Site grid", 0.3048);
    }
    void aSurveyComesBackInItsOwnSystem() {
        QFETCH(QString, system);
        QFETCH(QList<double>, at);
        const Vec3d first{at[0], at[1], at[2]}, second = first + Vec3d{700, -600, 80};
        std::vector<Vec3d> points{first, second};
        const geo::Crs crs = geo::convertToMetres(system.toStdString(), points, "list");
        const MapFrame frame(geo::deliveryOfSurvey(crs, points[0], true, {}), true);
        QTEST(QString::fromStdString(frame.system().name), "name");
        QTEST(frame.system().heightUnitM, "heightUnitM");
        QVERIFY(!frame.isLocal() && !frame.change() && frame.warnings().empty());
        QCOMPARE(frame.isOnEarth(), frame.system().name != "Site grid");

        const Vec3d inWorld = geo::TangentFrame(crs, points[0]).fromMap(points[1]);
        QCOMPARE_LT(norm(frame.mapFromWorld({}) - first), 1e-5);
        QCOMPARE_LT(norm(frame.mapFromWorld(inWorld) - second), 1e-5);
        QCOMPARE_LT(norm(frame.worldFromMap(second) - inWorld), 1e-5);
        QCOMPARE_LT(norm(frame.flatFromWorld()(inWorld) - frame.flatFromMap(second)), 1e-4);
        QCOMPARE_LT(norm(frame.worldFromFlat()(frame.flatFromMap(second)) - inWorld), 1e-4);
    }

    void degreesAreProjectedOnTheirOwnDatum() {
        const MapFrame frame = frameAt("EPSG:6318+6360", {-74, 40.7, 100});
        QCOMPARE(frame.system().name, "EPSG:6347+6360");
        QCOMPARE(frame.system().heightsFrom, "the datum North American Vertical Datum 1988");
        QCOMPARE_LT(std::abs(frame.mapFromWorld({}).z - 100), 1e-6);
        QCOMPARE(frameAt("EPSG:4979", {9, 47, 400}).system().heightsFrom, "the ellipsoid of WGS 84");
        QVERIFY(frameAt("EPSG:4277", {-1, 52, 0}).system().wkt.find("OSGB") != std::string::npos);
        QCOMPARE(test::errorCodeOf([] { return frameAt("EPSG:4978", {4e6, 6e5, 5e6}); }), "bad_control");
    }

    void theWorldIsCartesianAndTheMapIsNot() {
        const MapFrame frame = frameAt("EPSG:4979", {9, 0, 0});
        // On the equator and the zone's meridian, the scale and the radii have closed forms.
        QCOMPARE_LT(std::abs(frame.worldUnitM() - 1 / 0.9996), 1e-8);
        const Vec3d far{5000, 0, 0};
        QCOMPARE_LT(std::abs(frame.mapFromWorld(far).z - square(5000 / 0.9996) / (2 * 6'378'137)), 1e-5);
        QCOMPARE_LT(norm(frame.flatFromWorld()(far) - frame.flatFromMap(frame.mapFromWorld(far))), 1e-3);
        const Vec3d earth = frame.earthFromWorld({});
        QCOMPARE_LT(norm(earth - Vec3d{std::cos(radians(9.0)), std::sin(radians(9.0)), 0} * 6'378'137), 1e-4);
        QCOMPARE_LT(norm(frame.earthFromWorld() * far - frame.earthFromWorld(far)), 1e-4);
    }

    void theGlobeGetsHeightsAboveTheEllipsoid() {
        const Vec3d place = frameAt("EPSG:2263", kNewYorkFt).placeFromWorld({});
        QCOMPARE_LT(norm(Vec2d{place.x + 73.9865, place.y - 40.7486}), 1e-3);
        QCOMPARE_LT(std::abs(place.z - (30.5 - 32.7)), 0.5);  // Sea level lies 32.7 m below it there.
    }

    void anotherSystemStatesItsAccuracy() {
        const MapFrame same = frameAt("EPSG:2263", kNewYorkFt, {"EPSG:26918"});
        QCOMPARE(same.change()->accuracyM, 0.0);
        QCOMPARE(codesOf(same), "");
        QCOMPARE_LT(std::abs(same.mapFromWorld({}).z - 100 * kSurveyFootM), 1e-6);
        QCOMPARE_LT(
            norm(frameAt("EPSG:26918", same.mapFromWorld({}), {"EPSG:2263"}).mapFromWorld({}) - kNewYorkFt),
            1e-4);

        const MapFrame shifted = frameAt("EPSG:27700", {400'000, 300'000, 50}, {"EPSG:32630"});
        QCOMPARE(shifted.change()->accuracyM, 2.0);
        QCOMPARE(codesOf(shifted), "datum_changed");
        const Vec3d point{300, 200, 10};
        QCOMPARE_LT(norm(shifted.worldFromMap(shifted.mapFromWorld(point)) - point), 0.005);
        QVERIFY(!frameAt("EPSG:4490", {116, 40, 0}, {"EPSG:32650"}).change()->accuracyM);
        QCOMPARE(codesOf(frameAt("EPSG:4326", {9, 47, 0}, {"EPSG:32635"})), "outside_system");
        for (const char* system : {"EPSG:4326", "local", "EPSG:1"})
            QCOMPARE(test::errorCodeOf([&] { return frameAt("EPSG:2263", kNewYorkFt, {system}); }),
                     "bad_setting");
    }

    void heightsAreChangedOnlyFromAKnownZero() {
        const Vec3d site{9, 47, 400};
        const MapFrame unknown = frameAt("EPSG:4326", site, {"EPSG:32632+5773"});
        QCOMPARE(codesOf(unknown), "heights_unchanged");
        QCOMPARE(unknown.system().name, "EPSG:32632");
        QCOMPARE_LT(std::abs(unknown.mapFromWorld({}).z - 400), 1e-6);

        const MapFrame known =
            frameAt("EPSG:4326", site, {"EPSG:32632+5773", DeliveryOptions::Heights::Ellipsoid});
        QCOMPARE(known.system().name, "EPSG:32632+5773");
        QCOMPARE_LT(std::abs(known.mapFromWorld({}).z - (400 - 48.5)), 1.5);
        QCOMPARE_LT(norm(known.worldFromMap(known.mapFromWorld({}))), 1e-4);

        const MapFrame metres = frameAt("EPSG:2263+6360", kNewYorkFt, {"EPSG:26918+5703"});
        QCOMPARE_LT(std::abs(metres.mapFromWorld({}).z - 100 * kSurveyFootM), 1e-6);
        QCOMPARE(frameAt("EPSG:2263+6360", kNewYorkFt, {"EPSG:26918"}).system().name, "EPSG:26918+6360");
    }

    void scansKeepTheirSystemAndItsUnit() {
        const std::string wkt = frameAt("EPSG:2263", kNewYorkFt).system().wkt;
        const MapFrame frame(geo::deliveryOfScans(wkt, {.translation = kNewYorkFt}, {}), true);
        QCOMPARE(frame.system().wkt, wkt);
        QCOMPARE(frame.system().epsg, 2263);
        QVERIFY(frame.mapFromWorld({1, 2, 3}) == kNewYorkFt + (Vec3d{1, 2, 3}));
        QCOMPARE_LT(norm(frame.flatFromWorld()({10, 0, 0}) - Vec3d{10 * kSurveyFootM, 0, 0}), 1e-9);
        QVERIFY(MapFrame().isLocal() && !MapFrame().isOnEarth());
    }
};
MAQUETTE_TEST(MapFrameTest)

}  // namespace maquette

#include "map_frame_test.moc"
