#include <fmt/core.h>

#include <QProcess>
#include <QStandardPaths>

#include "core/geo/geotiff_keys.h"
#include "core/geo/utm.h"
#include "core/io/file.h"
#include "core/io/geometry/reading.h"
#include "core/io/geometry/writing.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using namespace std::string_literals;
using geometry_io::load;
using geometry_io::put;
using enum PointRecords::Field;

Vec3d pointOf(const Geometry& geometry, const GeometryExtras& extras, std::size_t i) {
    return geometry.origin + geometry.positions.at(i).as<double>() +
           (extras.remainders.empty() ? Vec3d{} : extras.remainders[i].as<double>());
}

std::string codesOf(const std::vector<Warning>& warnings) {
    std::string codes;
    for (const Warning& warning : warnings) codes += warning.code + ' ';
    return codes;
}

/// LAS 1.2 with three points of format 1 in degrees, of which the last is withheld.
std::string oldLas(const std::vector<std::uint16_t>& keys) {
    std::string bytes(227, '\0');
    const auto set = [&](std::size_t at, const auto& value) {
        std::memcpy(&bytes[at], &value, sizeof value);
    };
    bytes.replace(0, 4, "LASF").replace(24, 2, "\1\2");
    set(6, std::uint16_t{1});
    set(90, std::array<std::uint16_t, 3>{40, 2019, 227});
    set(96, std::array<std::uint32_t, 2>{std::uint32_t(227 + 54 + 2 * keys.size()), 1});
    set(104, std::array<std::uint8_t, 4>{1, 28, 0, 3});
    set(131, std::array{1e-8, 1e-8, 1e-3, 8.0, 47.0, 0.0});
    bytes += "\0\0LASF_Projection\0"s;
    put(bytes, std::array<std::uint16_t, 18>{34735, std::uint16_t(2 * keys.size())});
    for (const std::uint16_t key : keys) put(bytes, key);
    for (int i = 0; i < 3; ++i) {
        put(bytes, Vec3i{51234567 + 1001 * i, 12345678 - 3 * i, 400'123 + 450'000 * i});
        put(bytes, std::uint16_t(1000 + i));
        put(bytes, std::array<std::uint8_t, 4>{0x5a, std::uint8_t(i == 2 ? 0x80 | 18 : 0x20 | 6),
                                               std::uint8_t(-12), 7});
        put(bytes, std::uint16_t{33});
        put(bytes, 3e8 + 0.125 * i);
    }
    return bytes;
}

/// The pages of an E57 file, each with its CRC-32C.
std::string paged(std::string bytes) {
    bytes.resize(ceilDiv<std::size_t>(bytes.size(), 1020) * 1020);
    std::string pages;
    for (std::size_t at = 0; at < bytes.size(); at += 1020) {
        std::uint32_t sum = ~0U;
        for (const char byte : bytes.substr(at, 1020)) {
            sum ^= std::uint8_t(byte);
            for (int bit = 0; bit < 8; ++bit) sum = (sum >> 1) ^ ((sum & 1) != 0 ? 0x82F63B78 : 0);
        }
        pages += bytes.substr(at, 1020);
        for (const int shift : {24, 16, 8, 0}) pages += char(~sum >> shift);
    }
    return pages;
}

/// Two scans of the points (1, 0, 0) and (0, 0, 2), and of a ray that met nothing. The second is turned by 90
/// degrees.
std::string twoScanE57() {
    std::string bytes(48, '\0'), scans;
    for (const int scan : {0, 1}) {
        const std::size_t start = bytes.size();
        put(bytes, std::array<std::uint64_t, 4>{1, 32 + 88, start + 32, 0});
        put(bytes, std::array<std::uint16_t, 7>{1, 87, 4, 24, 24, 24, 1});
        put(bytes, std::array<double, 9>{1, 0, 0, 0, 0, 0, 0, 0, 2});
        bytes += "\2\0"s;
        scans += fmt::format(
            R"(<vectorChild type="Structure"><guid type="String">{0}</guid><pose type="Structure"><rotation type="Structure">)"
            R"(<w type="Float">{1}</w><x type="Float"/><y type="Float"/><z type="Float">{2}</z></rotation>)"
            R"(<translation type="Structure"><x type="Float">{3}</x><y type="Float">5000000</y><z type="Float"/></translation></pose>)"
            R"(<points type="CompressedVector" fileOffset="{4}" recordCount="3"><prototype type="Structure">)"
            R"(<cartesianX type="Float"/><cartesianY type="Float"/><cartesianZ type="Float"/>)"
            R"(<cartesianInvalidState type="Integer" minimum="0" maximum="1"/></prototype>)"
            R"(<codecs type="Vector" allowHeterogeneousChildren="1"/></points></vectorChild>)",
            scan, scan == 0 ? 1 : std::sqrt(0.5), scan * std::sqrt(0.5), 10 + 10 * scan, start);
    }
    const std::string xml =
        R"(<?xml version="1.0" encoding="UTF-8"?><e57Root type="Structure" xmlns="http://www.astm.org/COMMIT/E57/2010-e57-v1.0">)"
        R"(<formatName type="String">ASTM E57 3D Imaging Data File</formatName><guid type="String">a</guid>)"
        R"(<versionMajor type="Integer">1</versionMajor><versionMinor type="Integer"/>)"
        R"(<data3D type="Vector" allowHeterogeneousChildren="1">)" +
        scans + "</data3D></e57Root>";
    std::string header = "ASTM-E57";
    put(header, std::array<std::uint64_t, 5>{1, paged(bytes + xml).size(), bytes.size(), xml.size(), 1024});
    return paged(bytes.replace(0, 48, header) + xml);
}

bool hasPdal() {
    return !QStandardPaths::findExecutable("pdal").isEmpty();
}

}  // namespace

class SurveyFileTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;
    GeometryExtras extras_;

    Geometry read(const std::string& name, ReadFor purpose = ReadFor::Converting) {
        return readGeometry(scratch_ / name, &extras_, purpose);
    }
    std::string convert(const std::string& from, const std::string& to) {
        const Geometry geometry =
            read(from, to.ends_with(".las") ? ReadFor::ConvertingAll : ReadFor::Converting);
        return codesOf(extras_.warnings) + codesOf(writeGeometry(scratch_ / to, geometry, extras_));
    }
    static std::string systemOf(const std::vector<std::uint16_t>& entries,
                                const std::vector<double>& doubles = {}) {
        GeoKeys keys{{1, 1, 0, std::uint16_t(entries.size() / 4)}, doubles};
        keys.directory.insert(keys.directory.end(), entries.begin(), entries.end());
        std::vector<Warning> warnings;
        const std::string wkt = geo::wktOf(keys, "a.las", warnings);
        return wkt + codesOf(warnings);
    }

private slots:
    void lasKeepsItsStepsAndRecords() {
        writeFile(scratch_ / "old.las", oldLas({}));
        QCOMPARE(convert("old.las", "new.las"), ""s);
        const std::string bytes = readFile(scratch_ / "new.las");
        QVERIFY(bytes.substr(131, 48) == oldLas({}).substr(131, 48) &&
                bytes.substr(90, 4) == oldLas({}).substr(90, 4));
        QCOMPARE(int(bytes[6]), 17);
        QCOMPARE(load<std::uint64_t>(&bytes[263]), 3U);  // All are second returns.
        const std::string last = bytes.substr(bytes.size() - 30);
        QVERIFY((load<Vec3i>(last.data()) == Vec3i{51236569, 12345672, 1'300'123}));
        QCOMPARE(last.substr(12, 10), "\xea\3\x32\x44\x12\7\x30\xf8\x21\0"s);
        QCOMPARE(load<double>(&last[22]), 3e8 + 0.25);
    }

    void withheldPointsAreLeftOutWhereNothingCanMarkThem() {
        writeFile(scratch_ / "old.las", oldLas({}));
        QCOMPARE(read("old.las", ReadFor::Use).positions.size(), 2U);
        QCOMPARE(convert("old.las", "a.ply"), "points_withheld "s);
        QCOMPARE(convert("a.ply", "back.las"), ""s);
        QCOMPARE(convert("back.las", "a.xyz"), "attributes_dropped "s);
        QCOMPARE(extras_.records.fields[kIntensity], (std::vector<float>{1000, 1001}));
        QCOMPARE(extras_.records.fields[kClass], (std::vector<float>{6, 6}));
        QCOMPARE(extras_.records.fields[kFlags], (std::vector<float>{0x41, 0x41}));
        QCOMPARE(extras_.records.times, (std::vector{3e8, 3e8 + 0.125}));
        QCOMPARE(readFile(scratch_ / "a.xyz"),
                 "8.51234567 47.12345678 400.123000\n8.51235568 47.12345675 850.123000\n"s);
    }

    void degreesKeepTheirDigitsBesideMetres() {
        writeFile(scratch_ / "0.xyz",
                  "8.5123456 47.1234567 400.5\n8.5133457 47.1244568 900.5\n8.5143459 47.1254569 1400.5\n");
        std::string from = "0.xyz";
        for (const std::string to : {"1.las", "2.ply", "3.obj", "4.xyz"})
            convert(std::exchange(from, to), to);
        QVERIFY(readFile(scratch_ / "4.xyz").ends_with("\n8.5143459 47.1254569 1400.500000\n"));
        QCOMPARE_GT(load<std::uint16_t>(&readFile(scratch_ / "1.las")[92]), 2020);
    }

    void geoTiffKeysBecomeWkt() {
        writeFile(scratch_ / "keys.las", oldLas({1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32615}));
        QVERIFY(convert("keys.las", "keys.ply").ends_with("crs_dropped "));
        QVERIFY(geo::wktOf(extras_.geoKeys, "", extras_.warnings).ends_with(R"(AUTHORITY["EPSG","32615"]])"));
        QVERIFY(systemOf({1024, 0, 1, 2, 2048, 0, 1, 4326}).starts_with(R"(GEOGCS["WGS 84")"));
        const QString inFeet =
            systemOf({3072, 0, 1, 26918, 3076, 0, 1, 9003, 4096, 0, 1, 5703, 4099, 0, 1, 9003}).c_str();
        QVERIFY2(
            inFeet.startsWith("COMPD_CS") && inFeet.count("US survey foot") == 2 && !inFeet.contains("26918"),
            qPrintable(inFeet));
        const QString own =
            systemOf({1024, 0, 1,    1, 2048, 0,    1,    4326,  3072, 0, 1,    32767, 3075, 0,
                      1,    1, 3076, 0, 1,    9001, 3080, 34736, 1,    0, 3092, 34736, 1,    1},
                     {11.25, 0.9999})
                .c_str();
        QVERIFY2(own.contains("Transverse_Mercator") && own.contains("\"central_meridian\",11.25"),
                 qPrintable(own));
        QCOMPARE(systemOf({3072, 0, 1, 12}), "crs_dropped "s);
        QCOMPARE(systemOf({1025, 0, 1, 1}), ""s);
    }

    void ptxMovesEachScanByItsPose() {
        const std::string axes = "1 0 0\n0 1 0\n0 0 1\n",
                          rays = "1 0 0 .5 10 20 30\n0 0 0 .5 0 0 0\n0 0 2 .25 1 2 3\n";
        const std::string ptx = "3\n1\n0 0 0\n" + axes + "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n" + rays +
                                "1\r\n3\r\n7 8 9\n" + axes + "0 1 0 0\n-1 0 0 0\n0 0 1 0\n7 8 9 1\n" + rays;
        writeFile(scratch_ / "a.ptx", ptx);
        const Geometry cloud = read("a.ptx");
        QVERIFY((cloud.positions == std::vector<Vec3f>{{1, 0, 0}, {0, 0, 2}, {7, 9, 9}, {7, 8, 11}}));
        QCOMPARE(cloud.colors.at(2).g, 20);
        QVERIFY((extras_.stations.at(0).end == 2 && extras_.stations.at(1).position == Vec3d{7, 8, 9}));
        convert("a.ptx", "ptx.las");
        read("ptx.las");
        QCOMPARE(extras_.records.fields[kIntensity].at(1), 16384.0F);
        writeFile(scratch_ / "cut.ptx", ptx.substr(0, ptx.size() - 16));
        QCOMPARE(test::errorCodeOf([&] { read("cut.ptx"); }), "truncated"s);
    }

    void e57HasItsScansWhereTheirPosesPutThem() {
        if (!hasPdal()) QSKIP("The program pdal is not installed");
        writeFile(scratch_ / "a *#{.e57", twoScanE57());
        const Geometry cloud = read("a *#{.e57");
        QCOMPARE(cloud.positions.size(), 4U);
        QCOMPARE_LT(norm(pointOf(cloud, extras_, 0) - Vec3d{11, 5e6, 0}), 1e-6);
        QCOMPARE_LT(norm(pointOf(cloud, extras_, 2) - Vec3d{20, 5e6 + 1, 0}), 1e-6);
        QVERIFY((extras_.stations.at(0).end == 2 && extras_.stations.at(1).position == Vec3d{20, 5e6, 0}));
        QCOMPARE(codesOf(extras_.warnings), ""s);
        writeFile(scratch_ / "bad.e57", twoScanE57().replace(100, 1, "x"));
        QCOMPARE(test::errorCodeOf([&] { read("bad.e57"); }), "bad_geometry"s);
    }

    void lazAndCopcGiveWhatLasGives() {
        if (!hasPdal()) QSKIP("The program pdal is not installed");
        writeFile(scratch_ / "old.las", oldLas({1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326}));
        for (const auto& [name, writer] : {std::pair{"a.laz", "las"s}, {"a.copc.laz", "copc"}}) {
            const std::string command =
                fmt::format("pdal translate {0} {1} -w writers.{2} --writers.{2}.forward=scale,offset",
                            (scratch_ / "old.las").string(), (scratch_ / name).string(), writer);
            QCOMPARE(QProcess::execute("sh", {"-c", command.c_str()}), 0);
            const Geometry cloud = read(name);
            QCOMPARE(cloud.positions.size(), 2U);
            const std::size_t first = extras_.records.fields[kIntensity].at(0) == 1000 ? 0 : 1;
            QCOMPARE_LT(norm(pointOf(cloud, extras_, first) - Vec3d{8.51234567, 47.12345678, 400.123}), 1e-9);
            QVERIFY(!extras_.crsWkt.empty() || !extras_.geoKeys.directory.empty());
        }
    }

    void everySurveyFormatKeepsPlaceClassAndSystemInTheSameBytes() {
        if (!hasPdal()) QSKIP("No pdal");
        Geometry cloud{.origin = {585'000, 4'510'000, 100}};
        GeometryExtras given{.crsWkt = geo::UtmZone{18, true}.wkt()};
        for (int i = 0; i < 500; ++i) {
            cloud.positions.push_back({float(i), float(i % 7), float(i % 2) / 8});
            given.records.fields[kClass].push_back(float(1 + i % 2));
        }
        for (const char* name : {"b.las", "b.laz", "b.copc.laz", "b.e57"}) {
            QVERIFY(writeGeometry(scratch_ / name, cloud, given).empty());
            const std::string bytes = readFile(scratch_ / name);
            writeGeometry(scratch_ / name, cloud, given);
            QVERIFY2(readFile(scratch_ / name) == bytes, name);
            QCOMPARE(bytes.substr(377, 4) == "copc", name == "b.copc.laz"s);
            const Geometry back = read(name);
            QCOMPARE(back.positions.size(), cloud.positions.size());
            QVERIFY2(extras_.crsWkt.find("32618") != std::string::npos, name);
            for (std::size_t i = 0; i < back.positions.size(); ++i) {
                const Vec3d point = pointOf(back, extras_, i) - cloud.origin;
                const auto own = std::size_t(std::lround(point.x));
                QCOMPARE_LT(norm(point - cloud.positions.at(own).as<double>()), 1e-4);
                QCOMPARE(extras_.records.fields[kClass].at(i), given.records.fields[kClass][own]);
            }
            if (extras_.las) QCOMPARE(extras_.las->year, 2026);
        }
    }

    void aMissingPdalIsNamedWithItsCommand() {
        writeFile(scratch_ / "a.e57", twoScanE57());
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", (scratch_ / "").c_str());
        try {
            read("a.e57");
            QFAIL("It was read");
        } catch (const Error& error) {
            QCOMPARE(error.info().code, "no_pdal"s);
            QVERIFY(QString(error.what()).contains("conda install -c conda-forge pdal"));
        }
    }

    // The figures are those of "pdal info --stats".
    void realFilesHavePdalsCountAndBounds() {
        const std::filesystem::path folder = test::dataPath("formats/survey");
        if (folder.empty() || !hasPdal()) QSKIP("No MAQUETTE_TEST_DATA, or no pdal");
        for (const auto& [name, count, low, high] :
             std::vector<std::tuple<std::string, std::size_t, Vec3d, Vec3d>>{
                 {"autzen_trim.laz", 110000, {636001.76, 848935.2, 406.26}, {637179.22, 849497.9, 520.51}},
                 {"bunnyInt19.e57", 30571, {-0.094689, 0.040011, -0.061873}, {0.061009, 0.187321, 0.058799}},
                 {"tinyCartesianFloatRgb.e57",
                  2090,
                  {-9.77953, 4.513879, 295.524689},
                  {-6.774238, 7.51546, 298.532166}},
                 {"tiny_spherical.e57", 360, {0, -0.499999, 0}, {1, 0.5, 1}},
                 {"1.2-with-color.ptx", 1065, {635619.85, 848899.7, 406.59}, {638982.55, 853535.43, 586.38}},
                 {"multiple-and-transform.ptx",
                  8,
                  {636699.38, 848991.01, 425.39},
                  {637012.24, 849106.66, 446.39}}}) {
            const Geometry cloud = read(folder / name);
            QCOMPARE(cloud.positions.size(), count);
            AtomicFile unused(scratch_ / "unused");
            const auto [ownLow, ownHigh] = geometry_io::Output{cloud, extras_, unused}.bounds();
            QVERIFY2(norm(ownLow - low) + norm(ownHigh - high) < 1e-5, name.c_str());
        }
    }
};

MAQUETTE_TEST(SurveyFileTest)

}  // namespace maquette

#include "survey_file_test.moc"
