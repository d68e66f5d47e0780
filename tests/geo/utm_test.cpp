#include "core/geo/utm.h"

#include "core/geo/crs.h"
#include "tests/support/test.h"

namespace maquette::geo {

class UtmTest : public QObject {
    Q_OBJECT
private slots:
    void projectsInBothHalvesOfTheEarth() {
        // The equator on a central meridian is the false origin.
        QCOMPARE_LT(norm(UtmZone{32, true}.project(0, 9) - Vec2d{500'000, 0}), 1e-6);
        QCOMPARE_LT(norm(UtmZone{32, false}.project(0, 9) - Vec2d{500'000, 10'000'000}), 1e-6);
        QCOMPARE_LT(norm(UtmZone::at(41.03, -83.3).project(41.03, -83.3) - Vec2d{306646.936, 4544635.689}),
                    0.002);
        QCOMPARE_LT(norm(UtmZone::at(-33.9, 151.2).project(-33.9, 151.2) - Vec2d{333568.941, 6247473.337}),
                    0.002);
    }

    void everyPlaceOnEarthIsFinite() {
        for (int latitude = -90; latitude <= 90; latitude += 15)
            for (int longitude = -180; longitude <= 180; longitude += 3)
                QVERIFY(std::isfinite(norm(UtmZone{32, true}.project(latitude, longitude))));
    }

    void roughOffsetsAgreeAcrossTheDateLine() {
        const UtmZone zone = UtmZone::at(-17, 179.99);
        const Vec2d exact = zone.project(-16.99, -179.99) - zone.project(-17, 179.99);
        const Vec2d rough = roughOffsetM(-17, 179.99, -16.99, -179.99);
        QCOMPARE_LT(std::abs(norm(rough) / norm(exact) - 1), 0.01);
        QVERIFY(rough.x > 2000 && rough.y > 1000);
    }

    void projReadsAZonesWktAsThatZone() {
        for (const UtmZone zone : {UtmZone{17, true}, UtmZone{56, false}}) {
            std::vector<Vec3d> points{{500'000, 5'000'000, 0}};
            Crs crs;
            if (test::errorCodeOf([&] { crs = convertToMetres(zone.wkt(), points, "list"); }) ==
                "missing_library")
                QSKIP("PROJ's database is not installed");
            QVERIFY(crs.wkt.find("AUTHORITY[\"EPSG\",\"" + zone.code().substr(5)) != std::string::npos);
            QVERIFY(points[0] == (Vec3d{500'000, 5'000'000, 0}));
        }
    }

    void everyKindOfSystemEndsInMetres() {
        constexpr Vec3d kSite{310'000, 4'545'000, 220};
        const auto converted = [](const char* system, Vec3d point, const char* expectedSystem) {
            std::vector<Vec3d> points{point};
            return convertToMetres(system, points, "list").name == expectedSystem ? points[0] : Vec3d{};
        };
        if (test::errorCodeOf([&] { return converted("EPSG:4326", {}, ""); }) == "missing_library")
            QSKIP("PROJ is not installed");
        // The expected numbers are PROJ's.
        QCOMPARE_LT(
            norm(converted("EPSG:4326", {-83.3, 41.03, 9}, "EPSG:32617") - Vec3d{306646.936, 4544635.689, 9}),
            0.002);
        QCOMPARE_LT(norm(converted("+proj=longlat +datum=WGS84", {151.2, -33.9, 9}, "EPSG:32756") -
                         Vec3d{333568.941, 6247473.337, 9}),
                    0.002);
        QCOMPARE_LT(norm(converted("EPSG:3734", {1'750'000, 500'000, 100}, "EPSG:26917") -
                         Vec3d{307332.601, 4545323.340, 30.48}),
                    2);
        QVERIFY(converted("WGS84 UTM 17N", kSite, "EPSG:32617") == kSite);
        QVERIFY(converted("epsg: 2056", {2'600'000, 1'200'000, 500}, "EPSG:2056") ==
                (Vec3d{2'600'000, 1'200'000, 500}));
        QCOMPARE(converted("EPSG:3734+5703", {1'750'000, 500'000, 100}, "EPSG:26917+5703").z, 100);
        QCOMPARE_LT(norm(converted("EPSG:26917+6360", {kSite.x, kSite.y, 100}, "EPSG:26917") -
                         Vec3d{kSite.x, kSite.y, 30.48}),
                    0.001);
        QCOMPARE_LT(std::abs(converted("+proj=utm +zone=17 +datum=WGS84 +vunits=ft", kSite, "EPSG:32617").z -
                             0.3048 * kSite.z),
                    0.001);
        QCOMPARE(test::errorCodeOf([&] { return converted("EPSG:1", kSite, ""); }), "bad_control");
        QCOMPARE(test::errorCodeOf([&] { return converted("EPSG:4326", kSite, ""); }), "bad_control");
    }
};
MAQUETTE_TEST(UtmTest)

}  // namespace maquette::geo

#include "utm_test.moc"
