#include <QJsonArray>
#include <QJsonDocument>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/geo/map_frame.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/new_project.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "tests/map/delivering.h"
#include "tests/map/gdal.h"
#include "tests/support/readers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::deliver, test::perform;

// Two tiles of an aerial scan of New York that only touch, in feet. A house stands on both.
constexpr Vec3d kOrigin{988'000, 212'000, 100};
constexpr double kTileSide = 100, kRoof = 26;
constexpr Vec2d kHouse{100, 60};

double landAt(Vec2d p) {
    return 4 * std::sin(p.x / 30) * std::cos(p.y / 25) + 0.05 * p.x;
}

std::string systemOfSite() {
    std::vector<Vec3d> origin{kOrigin};
    const geo::Crs crs = geo::convertToMetres("EPSG:2263+6360", origin, "site");
    return geo::deliveryOfSurvey(crs, origin[0], true, {}).system.wkt;
}

void writeTiles(const std::filesystem::path& folder) {
    Random random(1);
    for (int tile = 0; tile < 2; ++tile) {
        Geometry scan{kOrigin};
        for (int i = 0; i < 8000; ++i) {
            const Vec2d p = Vec2d{tile + double(random.uniform()), random.uniform()} * kTileSide;
            const bool isRoof = std::abs(p.x - kHouse.x) < 16 && std::abs(p.y - kHouse.y) < 12;
            scan.positions.push_back(
                Vec3d{p.x, p.y, (isRoof ? kRoof : landAt(p)) + 0.05 * random.normal()}.as<float>());
        }
        writeGeometry(folder / (std::to_string(tile) + ".las"), scan,
                      {.crsWkt = systemOfSite(), .isReconstruction = false});
    }
}

/// From the site's origin.
std::vector<Vec3d> placesIn(const std::filesystem::path& file, Vec3d offset = {}) {
    const Geometry geometry = readGeometry(file);
    std::vector<Vec3d> places;
    for (const Vec3f position : geometry.positions)
        places.push_back(offset + geometry.origin - kOrigin + position.as<double>());
    return places;
}

/// How far beyond the boundary of the test below; negative within it.
double beyondBoundary(Vec3d place) {
    return std::max({20 - place.x, 10 - place.y, ((place.x - 20) / 160 + (place.y - 10) / 40 - 1) * 40});
}

}  // namespace

/// From scans that name their system to every kind of file.
class ScannedSiteTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    Project projectOf(const std::string& name, const Backend& backend, const SettingValues& settings = {}) {
        const std::filesystem::path folder = scratch_ / (name + nameOf(backend.kind()) + ".maquette");
        return isProject(folder) ? loadProject(folder)
                                 : createProject(recipeFor(folder, findInputs({scratch_ / name}), settings));
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() {
        if (test::errorCodeOf(systemOfSite) == "missing_library") QSKIP("PROJ is not installed");
        writeTiles(scratch_ / "tiles-in-feet");
    }

    void tilesStayWhereTheyLieAndKeepTheirSystem() {
        FETCH_BACKEND();
        const Workspace workspace =
            deliver(projectOf("tiles-in-feet", backend), backend, {"dsm.tif", "dtm.tif", "cloud.las"});
        for (const Warning& warning : workspace.warnings()) QFAIL(warning.message.c_str());
        GeometryExtras extras;
        QCOMPARE_GT(readGeometry(scratch_ / "cloud.las", &extras, ReadFor::Converting).positions.size(),
                    15'000U);
        QCOMPARE(extras.crsWkt, systemOfSite());
        const std::vector<float>& classes = extras.records.fields[PointRecords::kClass];
        const std::vector<Vec3d> places = placesIn(scratch_ / "cloud.las");
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < places.size(); ++i) {
            const bool isRoof = places[i].z > kRoof - 1;
            QCOMPARE_LT(std::abs(places[i].z - (isRoof ? kRoof : landAt({places[i].x, places[i].y}))), 0.3);
            wrong += classes.at(i) != (isRoof ? 1.0f : 2.0f) ? 1 : 0;
        }
        QCOMPARE_LT(wrong, places.size() / 200);

        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif"),
                   terrain = test::readWithGdal<float>(scratch_ / "dtm.tif");
        QVERIFY2(surface.wkt().contains("\"EPSG\",2263") && surface.wkt().contains("\"EPSG\",6360"),
                 qPrintable(surface.wkt()));
        QCOMPARE(surface.info["bands"][0]["unit"].toString(), "US survey foot");
        const Vec2d origin{kOrigin.x, kOrigin.y}, far{170, 20};
        QCOMPARE_LT(std::abs(surface.at(origin + kHouse) - kOrigin.z - kRoof), 0.2);
        QCOMPARE_LT(std::abs(terrain.at(origin + kHouse) - kOrigin.z - landAt(kHouse)), 1.5);
        QCOMPARE_LT(std::abs(surface.at(origin + far) - kOrigin.z - landAt(far)), 0.3);
    }

    void aBoundaryCutsCloudsMeshesAndTilesInTheMapsCoordinates() {
        FETCH_BACKEND();
        Project project = projectOf("tiles-in-feet", backend);
        perform(project, deliver(project, backend, {"cloud.ply"}), "boundary",
                {{"988020,212010", "988180,212010", "988020,212050"}});
        const Workspace workspace = deliver(project, backend, {"cloud.las", "mesh.ply", "tiles"},
                                            {.coordinates = ExportCoordinates::Map});
        const std::vector<Vec3d> cloud = placesIn(scratch_ / "cloud.las");
        QCOMPARE_LT(std::abs(double(cloud.size()) / (0.8 * 160 * 40 / 2) - 1), 0.1);
        QCOMPARE_LT(quantile(cloud, 1, beyondBoundary), 0.01);

        deliver(project, backend, {"mesh.obj"}, {.coordinates = ExportCoordinates::Offset});
        const QJsonValue offset = QJsonDocument::fromJson(
            QByteArray::fromStdString(readFile(scratch_ / "mesh.obj.offset.json")))["offset"];
        for (const std::vector<Vec3d>& mesh :
             {placesIn(scratch_ / "mesh.ply"),
              placesIn(scratch_ / "mesh.obj",
                       {offset[0].toDouble(), offset[1].toDouble(), offset[2].toDouble()})}) {
            QCOMPARE_LT(std::abs(quantile(mesh, 1, beyondBoundary)), 0.02);
            QCOMPARE_LT(std::abs(quantile(mesh, 1, [](Vec3d place) { return place.x; }) - 180), 0.02);
            QCOMPARE_LT(quantile(mesh, 0.9, [](Vec3d p) { return std::abs(p.z - landAt({p.x, p.y})); }), 0.3);
        }

        if (!test::hasNodeReaders()) QSKIP("The reader of 3D Tiles is not installed");
        const MapFrame frame = mapFrameOf(workspace);
        const Vec3d west = frame.placeFromWorld(frame.worldFromMap(kOrigin + Vec3d{20, 10, 0})),
                    east = frame.placeFromWorld(frame.worldFromMap(kOrigin + Vec3d{180, 10, 0}));
        const QJsonArray samples =
            test::readTileset(scratch_ / "tiles/tileset.json")["tiles"][0]["places"].toArray();
        QVERIFY(!samples.isEmpty());
        for (const QJsonValue place : samples) {
            QCOMPARE_LT(std::abs((place[0].toDouble() - west.x) / (east.x - west.x) - 0.5), 0.51);
            QCOMPARE_LT(std::abs(place[2].toDouble() - west.z), 5);
        }
    }

    void aFacadeIsMappedFromTheFront() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        // Seen from the scanner at the origin, a wall runs from right to left. Its door lies 0.3 deeper.
        const Vec3d front{0.6, -0.8, 0}, right{0.8, 0.6, 0};
        Geometry scan;
        Random random(2);
        for (int i = 0; i < 20'000; ++i) {
            const double x = random.uniform(-5, 5), y = random.uniform(0, 5), noise = 0.003 * random.normal();
            const double depth = std::abs(x - 2) < 0.6 && y < 2 ? 6.3 : 6;
            scan.positions.push_back(
                (right * x + (i % 4 == 0 ? front * (y - 6) + Vec3d{0, 0, noise - 1.5}
                                         : front * (noise - depth) + Vec3d{0, 0, y - 1.5}))
                    .as<float>());
        }
        writeGeometry(scratch_ / "wall/scan.ply", scan, {.isReconstruction = false});
        Project project = projectOf("wall", backend, {{"map.plane", "facade"}});
        const Workspace workspace = deliver(project, backend, {"dsm.tif"});
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif");
        QCOMPARE_LT(std::abs(surface.at({-2, -0.5})), 0.03);
        QCOMPARE_LT(std::abs(surface.at({2, -0.5}) + 0.3), 0.03);
        QCOMPARE_LT(std::abs(surface.at({2, 2})), 0.03);

        // A boundary on the wall keeps to it, whatever plane the maps have later.
        perform(project, workspace, "boundary", {{"1.5,-1", "2.5,-1", "2.5,0", "1.5,0"}});
        project.settings.erase("map.plane");
        deliver(project, backend, {"cloud.ply", "dsm.tif"});
        const std::vector<Vec3d> door = placesIn(scratch_ / "cloud.ply", kOrigin);
        QCOMPARE_GT(door.size(), 200U);
        for (const Vec3d place : door)
            QCOMPARE_LT(norm(place - right * 2 + front * 6.3 + Vec3d{0, 0, 0.5}), 0.8);
        QCOMPARE_GT(test::readWithGdal<float>(scratch_ / "dsm.tif").pixels.width, 50);
    }
};
MAQUETTE_TEST(ScannedSiteTest)

}  // namespace maquette

#include "scanned_site_test.moc"
