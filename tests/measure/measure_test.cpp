#include "core/measure/measure.h"

#include "core/base/error.h"
#include "core/io/control_table.h"
#include "core/measure/units.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using measure::Kind;

/// The ground from -4 to 4, with a pyramid of this height on the square from -1 to 1.
measure::Gauge pyramid(float height) {
    measure::Gauge gauge{.isInMetres = true};
    Geometry& mesh = gauge.surface;
    for (int y = -4; y <= 4; ++y)
        for (int x = -4; x <= 4; ++x)
            mesh.positions.push_back({float(x), float(y), x == 0 && y == 0 ? height : 0});
    for (int y = 0; y < 8; ++y)
        for (int x = 0; x < 8; ++x) {
            const int a = 9 * y + x, b = a + 1, c = a + 10, d = a + 9;
            const bool rises = (x < 4) == (y < 4);
            mesh.faces.push_back(rises ? Vec3i{a, b, c} : Vec3i{a, b, d});
            mesh.faces.push_back(rises ? Vec3i{a, c, d} : Vec3i{b, c, d});
        }
    return gauge;
}

bool isNear(double value, double truth) {
    return std::abs(value - truth) < 1e-6;
}

std::string codeOf(const std::function<void()>& work) try {
    work();
    return "";
} catch (const Error& error) {
    return error.info().code;
}

}  // namespace

class MeasureTest : public QObject {
    Q_OBJECT
private slots:
    void readsLengthsInAnyUnit() {
        for (const char* text :
             {"0.3048", "0,3048", "304.8 mm", "30,48cm", "12 in", "1'", "0 ft 12\"", " 1 FT "})
            QVERIFY2(isNear(measure::parseLength(text).value_or(0), 0.3048), text);
        for (const char* text : {"", "mm", "3 parsecs", "1 m 20", "1,200 mm", "1.2.3 m"})
            QVERIFY2(!measure::parseLength(text), text);
        QCOMPARE(measure::amountText(0.30021, 0.0014, 1, true), "30.02 ± 0.14 cm");
        QCOMPARE(measure::amountText(12.345, 0.5, 3, false), "12.35 ± 0.50 units³");
        QCOMPARE(measure::partText(-0.00034, 0.30021, 0.0014, 1, true), "-0.03 cm");
    }

    void measuresPathsAnglesAndAreas() {
        const measure::Gauge gauge = pyramid(0);
        QCOMPARE(read(gauge, Kind::Distance, {{0, 0, 0}, {3, 4, 0}, {3, 4, 2}}).amount.value, 7.0);
        QCOMPARE(read(gauge, Kind::Angle, {{2, 0, 0}, {1, 0, 0}, {0, 0, 1}}).amount.value, 135.0);
        QCOMPARE(read(gauge, Kind::Area, {{0, 0, 0}, {0, 2, 0}, {0, 2, 1}, {0, 1, 1}, {0, 1, 2}, {0, 0, 2}})
                     .amount.value,
                 3.0);
        QCOMPARE(read(gauge, Kind::Area, {}).amount.value, 64.0);
        const auto crossed = [&] {
            std::ignore = read(gauge, Kind::Area, {{0, 0, 0}, {3, 0, 0}, {0, 1, 0}, {1, 1, 0}});
        };
        QCOMPARE(codeOf(crossed), "bad_measurement");
    }

    void measuresHeapsAndPitsInEitherOrder() {
        std::vector<Vec3d> foot{{-2.5, -2, 0}, {3, -1.5, 0}, {1.2, 0, 0}, {2.2, 3, 0}, {-2, 1.7, 0}};
        for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(foot))
            for (const float height : {3.0f, -3.0f})
                QVERIFY(isNear(read(pyramid(height), Kind::Volume, foot).amount.value, 4.0 * height / 3));
        const measure::Reading half =
            read(pyramid(3), Kind::Volume, {{0, -2, 0}, {5, -2, 0}, {5, 2, 0}, {0, 2, 0}});
        QVERIFY(isNear(half.amount.value, 2));
        QVERIFY(half.note.starts_with("The mesh lacks 20.0 %"));
        const measure::Reading whole = read(pyramid(3), Kind::Volume, {});
        QVERIFY(isNear(whole.amount.value, 4) && whole.note.ends_with("1 opening."));
    }

    void addsTheClicksToTheModelsOwnUncertainty() {
        measure::Gauge gauge = pyramid(0);
        gauge.spreadPx = 0;
        gauge.surface.deviations.assign(gauge.surface.positions.size(), 0.25f);
        const std::vector<Vec3d> ends{{-2, 0, 0}, {2, 0, 0}};
        QVERIFY(isNear(read(gauge, Kind::Distance, ends).uncertainty, 2 * std::sqrt(2.0) * 0.25));
        QVERIFY(isNear(read(gauge, Kind::Distance, ends, 0.6).uncertainty, 2 * std::sqrt(2.0) * 0.65));
    }

    void cutsProfiles() {
        const measure::Reading upright = read(pyramid(1), Kind::Section, {{-2.5, 0, 0}, {1.5, 0, 0}});
        QVERIFY(isNear(upright.amount.value, 2 + 2 * std::sqrt(2.0)));
        QVERIFY(sectionCsv(upright.section, {100, 200, 10})
                    .find("1,2.500000,11.000000,100.000000,200.000000,11.000000") != std::string::npos);
        const measure::Reading level =
            read(pyramid(1), Kind::Section, {{0, 0, 0.5}, {1, 0, 0.5}, {0, 1, 0.5}});
        QCOMPARE(level.section.lines.size(), 1U);
        QVERIFY(isNear(level.amount.value, 4));
    }

    void readsPointsWithoutMarks() {
        const auto parse = [](const char* text) {
            return parseControlTable(text, {"a.jpg"}, "EPSG:32632", "list");
        };
        for (const char* text :
             {"7 500000.5 5200000 400", "EPSG:32632;;;\r\nName;X;Y;Z\r\n7;500000,5;5200000;400\r\n",
              "\"id\",\"Northing\",\"Easting\",\"H\"\n\"7\",5200000,500000.5,400,0.02\n",
              "500000.5\t5200000\t400\t7", "North (m),Height (m),Name,East (m)\n5200000,400,7,500000.5",
              "sep=,\nSite survey\nid,x,y,z\n,m,m,m\n7,500000.5,5200000,400",
              "P,N,E,Z\n7,5200000,500000.5,400", "500000.5 5200000 400 10 20 a.jpg 7",
              "7 +500000.5 5200000 ４００", "500000.5 5200000 +400 10 20 a.jpg 7"}) {
            const ControlList list = parse(text);
            QVERIFY2(list.system == "EPSG:32632" && list.points.size() == 1 && list.points[0].name == "7",
                     text);
            QVERIFY2(list.points[0].position == (Vec3d{500000.5, 5200000, 400}), text);
        }
        for (const char* text : {"", "a 1 2 3\na 4 5 6", "a 1 2 3\nb 4 five 6"})
            QCOMPARE(codeOf([&] { parse(text); }), "bad_control");
    }
};
MAQUETTE_TEST(MeasureTest)

}  // namespace maquette

#include "measure_test.moc"
