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
};
MAQUETTE_TEST(UtmTest)

}  // namespace maquette::geo

#include "utm_test.moc"
