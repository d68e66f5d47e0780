#include <QJsonArray>
#include <QJsonDocument>
#include <set>
#include <sstream>

#include "core/base/statistics.h"
#include "core/io/file.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/maps.h"
#include "core/pipeline/new_project.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "tests/map/delivering.h"
#include "tests/map/gdal.h"
#include "tests/map/village.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::deliver, test::perform;
using test::GdalRaster;
using test::Village;

constexpr Vec2d kOrigin{Village::kOrigin.x, Village::kOrigin.y};
constexpr int kControlCount = 5;

/// Calls `visit(place, value)` for each pixel of the village's core, with places from its origin.
template <class T, class Visit>
void forCore(const GdalRaster<T>& raster, const Visit& visit) {
    for (int y = 0; y < raster.pixels.height; ++y)
        for (int x = 0; x < raster.pixels.width; ++x)
            if (const Vec2d place = raster.placeOf(x, y) - kOrigin;
                std::abs(place.x) < Village::kCore.x && std::abs(place.y) < Village::kCore.y)
                visit(place, raster.pixels(x, y));
}

/// The middle of what has weight, from `near`, in pixels of ground resolution.
template <class WeightOf>
double shiftOf(const GdalRaster<Rgba8>& ortho, Vec2d near, const WeightOf& weightOf) {
    Vec2d sum;
    double total = 0;
    forCore(ortho, [&](Vec2d place, Rgba8 color) {
        const double weight = weightOf(place, color);
        sum += (place - near) * weight;
        total += weight;
    });
    return total > 0 ? norm(sum / total) / Village::groundResolution() : HUGE_VAL;
}

}  // namespace

/// From rendered photos and five control points to files, which GDAL reads.
class MapSurveyTest : public QObject {
    Q_OBJECT

    const Village village_;
    test::Scratch scratch_;

    Project projectOn(const Backend& backend) {
        const std::filesystem::path folder = scratch_ / (nameOf(backend.kind()) + std::string(".maquette"));
        return isProject(folder)
                   ? loadProject(folder)
                   : createProject(recipeFor(folder, findInputs({scratch_ / "flight"}),
                                             {{"control.file", scratch_ / "flight/gcp_list.txt"}}));
    }

    double worstTargetShift(const GdalRaster<Rgba8>& ortho) const {
        double worst = 0;
        for (const Vec3d target : village_.targets) {
            const Vec2d middle{target.x, target.y};
            worst = maxOf(worst, shiftOf(ortho, middle, [&](Vec2d place, Rgba8 color) {
                              return squaredNorm(place - middle) < 2 ? Village::targetShare(color) : 0;
                          }));
        }
        return worst;
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() { village_.write(scratch_ / "flight", kControlCount); }

    void theOrthophotoIsTrue() {
        FETCH_BACKEND();
        const Workspace workspace = deliver(projectOn(backend), backend, {"ortho.tif"});
        QVERIFY(!workspace.stage("mesh").manifest);
        for (const Warning& warning : workspace.warnings())
            QVERIFY2(warning.code.find("map") == std::string::npos, warning.message.c_str());
        if (const QByteArray folder = qgetenv("MAQUETTE_TEST_PICTURES"); !folder.isEmpty())
            writeFile(std::filesystem::path(folder.toStdString()) / "village.tif",
                      readFile(scratch_ / "ortho.tif"));
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        const auto ortho = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        const double pixel = Village::groundResolution();
        QCOMPARE(ortho.layout(), "COG");
        QVERIFY(ortho.wkt().contains("UTM zone 32N"));
        QCOMPARE_LT(std::abs(ortho.pixelSize / pixel - 1), 0.07);
        QCOMPARE(ortho.pixels(0, 0).a, 0);
        qInfo("Targets within %.2f px", worstTargetShift(ortho));
        QCOMPARE_LT(worstTargetShift(ortho), 1);

        // A roof that leans has moved, and shows its wall. Here that would be by 5 to 15 pixels.
        double outline = 0, walls = 0, ghosts = 0, holes = 0;
        for (const Village::House& house : village_.houses) {
            const double shift = shiftOf(ortho, house.middle, [&](Vec2d place, Rgba8 color) {
                return house.distanceTo(place) < 3 && Village::isRoof(color) ? 1.0 : 0.0;
            });
            qInfo("A roof within %.2f px", shift);
            QCOMPARE_LT(shift, 1);
            outline += 2 * (house.sides.x + house.sides.y) / pixel;
        }
        forCore(ortho, [&](Vec2d place, Rgba8 color) {
            const auto isNear = [&](const Village::House& house) {
                return house.distanceTo(place) < 3 * pixel;
            };
            walls += Village::isWall(color) ? 1 : 0;
            ghosts += Village::isRoof(color) && std::ranges::none_of(village_.houses, isNear) ? 1 : 0;
            holes += color.a == 0 ? 1 : 0;
        });
        qInfo("Along the roofs' edges, %.2f px of wall and %.2f px of stray roof", walls / outline,
              ghosts / outline);
        QCOMPARE_LT(walls / outline, 1);
        QCOMPARE_LT(ghosts / outline, 0.1);
        QCOMPARE(holes, 0);
        for (const auto& [name, value] : workspace.stage("ortho").manifest->figures)
            if (name == "color_step") QCOMPARE_LT(value, 2);
    }

    void seamsRunRoundTheRoofs() {
        FETCH_BACKEND();
        const Workspace workspace = deliver(projectOn(backend), backend, {"ortho.tif"});
        const ProjectMaps maps(workspace);
        const Orthophoto& ortho = *maps.ortho();
        QCOMPARE_GT(std::set(ortho.photos.pixels.begin(), ortho.photos.pixels.end()).size(), 10U);
        for (const Village::House& house : village_.houses) {
            std::set<int> photos;
            for (int y = 0; y < ortho.plan.height; ++y)
                for (int x = 0; x < ortho.plan.width; ++x) {
                    const Vec2d place = ortho.plan.placeOf({x + 0.5, y + 0.5});
                    const Vec3d onMap = maps.sheet().mapOf({place.x, place.y, 0});
                    if (house.distanceTo(Vec2d{onMap.x, onMap.y} - kOrigin) < -ortho.plan.cell)
                        photos.insert(ortho.photos(x, y));
                }
            QCOMPARE(photos.size(), 1U);
        }
    }

    void theHeightsAreThoseOfTheVillage() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        deliver(projectOn(backend), backend, {"dsm.tif", "dtm.tif", "contours.geojson"});
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif"),
                   terrain = test::readWithGdal<float>(scratch_ / "dtm.tif");
        QCOMPARE(surface.info["bands"][0]["unit"].toString(), "metre");
        const auto errorOf = [](double height, double truth) {
            return std::abs(height - Village::kOrigin.z - truth) / Village::groundResolution();
        };
        std::vector<double> ofSurface, ofTerrain, underHouses;
        forCore(surface, [&](Vec2d place, float height) {
            ofSurface.push_back(errorOf(height, village_.surfaceAt(place)));
        });
        forCore(terrain, [&](Vec2d place, float height) {
            ofTerrain.push_back(errorOf(height, Village::landAt(place)));
            for (const Village::House& house : village_.houses)
                if (house.distanceTo(place) < 0) underHouses.push_back(ofTerrain.back());
        });
        qInfo("Surface: median %.2f px, 95 %% %.2f px. Terrain: at most %.2f px, under the houses %.2f px",
              median(ofSurface), quantile(ofSurface, 0.95), quantile(ofTerrain, 1), quantile(underHouses, 1));
        QCOMPARE_LT(quantile(ofSurface, 0.95), 2);
        QCOMPARE_LT(quantile(underHouses, 1), 5);
        QCOMPARE_LT(quantile(ofTerrain, 0.99), 5);

        QVERIFY(test::runGdal("ogrinfo", {"-so", "-al", (scratch_ / "contours.geojson").c_str()})
                    .contains("UTM zone 32N"));
        const QJsonArray lines = QJsonDocument::fromJson(QByteArray::fromStdString(
            readFile(scratch_ / "contours.geojson")))["features"]
                                     .toArray();
        std::vector<double> ofContours;
        for (const QJsonValue line : lines)
            for (const QJsonValue point : line["geometry"]["coordinates"].toArray())
                ofContours.push_back(
                    errorOf(line["properties"]["elevation"].toDouble(),
                            Village::landAt(Vec2d{point[0].toDouble(), point[1].toDouble()} - kOrigin)));
        QCOMPARE_GT(ofContours.size(), 500U);
        QCOMPARE_LT(quantile(ofContours, 0.9), 2);
        deliver(projectOn(backend), backend, {"contours.dxf"});
        const QString drawing = test::runGdal("ogrinfo", {"-so", "-al", (scratch_ / "contours.dxf").c_str()});
        QVERIFY2(drawing.contains(QString("Feature Count: %1\n").arg(lines.size())), qPrintable(drawing));
    }

    void aBoundaryCutsTheFilesAndComputesNothing() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        Project project = projectOn(backend);
        const Workspace before = deliver(project, backend, {"ortho.tif"});
        const auto whole = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        perform(project, before, "boundary", {{"500080,5199990", "500120,5199990", "500080,5200015"}});
        const Workspace after = deliver(project, backend, {"ortho.tif", "dsm.tif", "report.html"});
        QVERIFY(!after.stage("elevation").computedNow && !after.stage("ortho").computedNow);
        const auto cut = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        QCOMPARE(cut.layout(), "COG");
        QCOMPARE_LT(std::abs(cut.pixels.width * cut.pixelSize - 40), 0.3);
        int wrong = 0;
        forCore(cut, [&](Vec2d place, Rgba8 color) {
            const bool isInside =
                place.x > -20 && place.y > -10 && (place.x + 20) / 40 + (place.y + 10) / 25 < 1;
            wrong += color != (isInside ? whole.at(place + kOrigin) : Rgba8{0, 0, 0, 0}) ? 1 : 0;
        });
        QCOMPARE_LT(wrong, 10);
        QCOMPARE(test::readWithGdal<float>(scratch_ / "dsm.tif").at(kOrigin + Vec2d{15, 10}), kRasterNoData);
        const QString report = QString::fromStdString(readFile(scratch_ / "report.html"));
        for (const char* part :
             {"Ground resolution</td><td>12.", "Overlap</td>", "alt=\"Orthophoto\"", "alt=\"Terrain model"})
            QVERIFY2(report.contains(part), part);

        perform(project, after, "boundary", {{"0,0", "10,0", "0,10"}});
        QCOMPARE(test::errorCodeOf([&] { deliver(project, backend, {"dsm.tif"}); }), "bad_edit");
        QCOMPARE(test::errorCodeOf([&] {
                     perform(project, after, "boundary", {{"0,0", "1,1", "2,2"}});
                 }),
                 "bad_edit");
        perform(project, after, "boundary", {{"none"}});
        QVERIFY(boundaryOf(deliver(project, backend, {"dsm.tif"})).empty());
    }

    void aGivenPixelSizeHoldsForEveryMap() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        Project project = projectOn(backend);
        project.settings["map.pixel_size"] = "0.0001";
        QCOMPARE(test::errorCodeOf([&] {
                     checkExport(project, {{{"dsm", scratch_ / "dsm.tif"}}});
                 }),
                 "bad_setting");
        project.settings["map.pixel_size"] = "0.07";  // Four blocks.
        deliver(project, backend, {"ortho.tif", "dsm.tif"});
        const auto ortho = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif");
        QCOMPARE(ortho.pixelSize, 0.07);
        QVERIFY(surface.pixelSize == ortho.pixelSize && surface.corner == ortho.corner &&
                surface.pixels.width == ortho.pixels.width);
        QCOMPARE_LT(worstTargetShift(ortho), 1);
        const Vec2d roof = village_.houses[1].middle;
        QCOMPARE_LT(std::abs(surface.at(kOrigin + roof) - Village::kOrigin.z - village_.surfaceAt(roof)),
                    0.25);
    }

    void mapsComeInFeet() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        Project project = projectOn(backend);
        project.settings["map.crs"] = "+proj=utm +zone=32 +datum=WGS84 +units=ft";
        deliver(project, backend, {"dsm.tif"});
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif");
        QVERIFY2(surface.wkt().contains("0.3048"), qPrintable(surface.wkt()));
        const Vec2d roof = village_.houses[1].middle;
        QCOMPARE_LT(std::abs(surface.at((kOrigin + roof) / 0.3048) * 0.3048 - Village::kOrigin.z -
                             village_.surfaceAt(roof)),
                    0.25);
    }

    void aSitesOwnGridInFeetIsKept() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        // The grid is turned by a right angle, and starts at 1000, 5000, 100.
        const auto onGrid = [](Vec3d place) {
            return Vec3d{place.y, -place.x, place.z} / 0.3048 + Vec3d{1000, 5000, 100};
        };
        std::istringstream rows(readFile(scratch_ / "flight/gcp_list.txt").substr(std::strlen("EPSG:32632")));
        std::string list = "local ft\n", rest;
        for (Vec3d place; rows >> place.x >> place.y >> place.z && std::getline(rows, rest);) {
            const auto [x, y, z] = onGrid(place - Village::kOrigin);
            list += std::to_string(x) + ' ' + std::to_string(y) + ' ' + std::to_string(z) + rest + '\n';
        }
        writeFile(scratch_ / "grid.txt", list);
        Project project = projectOn(backend);
        project.settings = {{"control.file", scratch_ / "grid.txt"}, {"depth.max_size", "160"}};
        const Workspace workspace = deliver(project, backend, {"ortho.tif", "dsm.tif", "contours.geojson"});
        QCOMPARE(std::ranges::count(workspace.warnings(), "local_map", &Warning::code), 0);
        const auto ortho = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        const auto surface = test::readWithGdal<float>(scratch_ / "dsm.tif");
        QVERIFY2(ortho.wkt().startsWith("ENGCRS") && ortho.wkt().contains("0.3048"), qPrintable(ortho.wkt()));
        QVERIFY(test::runGdal("ogrinfo", {"-so", "-al", (scratch_ / "contours.geojson").c_str()})
                    .contains("0.3048"));
        for (const Vec3d target : village_.targets) {
            const Vec3d place = onGrid(target);
            QCOMPARE_GT(Village::targetShare(ortho.at({place.x, place.y})), 0.5);
            QCOMPARE_LT(std::abs(surface.at({place.x, place.y}) - place.z), 1.5);
        }
    }

    void anyPlaneCanTakeTheGroundsPlace() {
        FETCH_BACKEND();
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        Project project = projectOn(backend);
        const Workspace level = deliver(project, backend, {"dsm.tif"});
        perform(project, level, "map-plane", {{"0,0,0", "10,0,0", "0,10,5"}});
        const Workspace tilted = deliver(project, backend, {"ortho.tif"});
        const auto ortho = test::readWithGdal<Rgba8>(scratch_ / "ortho.tif");
        QVERIFY(ortho.wkt().isEmpty());
        const ProjectMaps before(level), after(tilted);
        const auto placeOf = [&](Vec3d point) {
            const Vec3d inWorld =
                before.sheet().worldFromSheet(before.sheet().placeOf(Village::kOrigin + point));
            return after.sheet().mapOf(after.sheet().sheetFromWorld(inWorld));
        };
        QCOMPARE_LT(norm(placeOf({3, 10, 5}) - placeOf({}) - Vec3d{3, std::sqrt(125), 0}), 0.02);
        const Vec3d target = placeOf(village_.targets[4]);
        QCOMPARE_GT(Village::targetShare(ortho.at({target.x, target.y})), 0.5);
    }
};
MAQUETTE_TEST(MapSurveyTest)

}  // namespace maquette

#include "survey_test.moc"
