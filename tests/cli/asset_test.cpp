#include "core/base/statistics.h"
#include "core/geo/system_change.h"
#include "core/geo/utm.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/sample_scans.h"
#include "core/proximity/rays.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/cli/shots.h"
#include "tests/support/lit_glb.h"
#include "tests/support/readers.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::LitGlb;
using test::Outcome;

/// The sample stands for a town 60 m wide.
constexpr double kEnlargement = 100, kLatitudeDeg = 47, kLongitudeDeg = 9, kGroundM = 400;
const geo::UtmZone kZone{32, true};

Vec2d metresPerDegree() {
    return (kZone.project(kLatitudeDeg + 1e-4, kLongitudeDeg + 1e-4) -
            kZone.project(kLatitudeDeg, kLongitudeDeg)) /
           1e-4;
}

QJsonValue figuresOf(const Outcome& outcome, const QString& stage) {
    return outcome.json["stages"][int(outcome.column("stages", "name").indexOf(stage))]["figures"];
}

/// The mean angle between its normals and those of the nearest points of a mesh.
float degreesFrom(const LitGlb& asset, const Geometry& full) {
    const Buffer<Vec3f> positions(test::cpu(), full.positions);
    const Buffer<Vec3i> faces(test::cpu(), full.faces);
    const proximity::ShapeTree tree(test::cpu(), positions, faces);
    constexpr int kSamples = 5000;
    float found = 0;
    for (const LitGlb::Sample& sample : asset.samples(kSamples)) {
        const proximity::FaceHit hit = faceNearest(tree.view(), sample.point - full.origin.as<float>());
        Vec3f normal;
        for (int k = 0; k < 3; ++k) normal += full.normals[full.faces[hit.face][k]] * hit.weights[k];
        found += test::degreesBetween(sample.normal, normal) / kSamples;
    }
    return found;
}

std::vector<fs::path> glbsBelow(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::recursive_directory_iterator(folder))
        if (file.extension() == ".glb") files.push_back(file);
    return files;
}

}  // namespace

class AssetCommandTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

private slots:
    void initTestCase() {
        for (int photo = 0; photo < 5; ++photo) {
            const Vec3d place = test::shotCamera(photo).cameraFromWorld.centre() * kEnlargement;
            const GpsPosition gps{kLatitudeDeg + place.y / metresPerDegree().y,
                                  kLongitudeDeg + place.x / metresPerDegree().x, kGroundM + place.z};
            writeJpeg(desk_ / "photos" / (std::to_string(photo) + ".jpg"), test::shot(photo),
                      {.focalPx = test::shotCamera(0).lens.fx, .gps = gps});
        }
        QCOMPARE(desk_.run("reconstruct photos --project p --asset out/a.stl").errorCode(), "unknown_format");
        const Outcome plain = desk_.must(
            "reconstruct photos --project p --quality draft --set refine.face_area=2 -o out/full.ply --up y");
        QVERIFY(!plain.column("stages", "name").contains("asset"));
        QCOMPARE(figuresOf(plain, "simplify")["error"].toDouble(-1), 0.0);
    }

    void tilesStandWhereThePhotosWereTaken() {
        QCOMPARE(test::warningsOf(desk_.must("export p --tiles out/tiles"), "not_on_globe"), "");
        desk_.must("export p --tiles out/tiles");
        writeFile(desk_ / "theirs/tileset.json", "{}");
        QCOMPARE(desk_.run("export p --tiles theirs").errorCode(), "bad_output");
        if (!test::hasNodeReaders()) QSKIP("The readers from npm are not installed");
        const QJsonObject found = test::readTileset(desk_ / "out/tiles/tileset.json");
        QCOMPARE(found["version"].toString(), "1.1");
        QCOMPARE_GE(found["tiles"].toArray().size(), 5);
        std::vector<Vec3d> points;
        std::size_t leafFaces = 0;
        for (const QJsonValue tile : found["tiles"].toArray()) {
            QCOMPARE_LT(tile["outside"].toDouble(1), 1e-3);
            QCOMPARE_GE(tile["images"].toInt(), 1);
            QCOMPARE(tile["error"].toDouble() > 0, tile["children"].toInt() > 0);
            leafFaces += tile["children"].toInt() == 0 ? tile["faces"].toInt() : 0;
            for (const QJsonValue place : tile["places"].toArray())
                points.push_back({(place[0].toDouble() - kLongitudeDeg) * metresPerDegree().x,
                                  (place[1].toDouble() - kLatitudeDeg) * metresPerDegree().y,
                                  place[2].toDouble() - kGroundM});
        }
        QCOMPARE(leafFaces, readGeometry(desk_ / "out/full.ply").faces.size());
        QCOMPARE_LT(3 * found["tiles"][0]["faces"].toInt(), int(leafFaces));
        const Vec3d sea{0, 0, geo::geoidHeightM({kLongitudeDeg, kLatitudeDeg}).value_or(0)};
        const synthetic::Scene scene = synthetic::sampleScene();
        const auto fromTruth = [&](Vec3d point) {
            return std::abs(scene.distance((point - sea) / kEnlargement));
        };
        QCOMPARE_LT(quantile(points, 0.5, fromTruth) * kEnlargement, 1.0);

        // That is the error of five small photos. The mesh, with y up about its origin, has the same.
        const Geometry full = readGeometry(desk_ / "out/full.ply");
        const Buffer<Vec3f> positions(test::cpu(), full.positions);
        const proximity::ShapeTree tree(test::cpu(), positions, Buffer<Vec3i>(test::cpu(), full.faces));
        const QJsonValue origin = desk_.must("status p").json["georeference"].toObject()["origin"];
        const Vec2d site = kZone.project(kLatitudeDeg, kLongitudeDeg);
        const auto fromMesh = [&](Vec3d point) {
            const Vec3d p = point - sea + Vec3d{site.x, site.y, kGroundM} -
                            Vec3d{origin[0].toDouble(), origin[1].toDouble(), origin[2].toDouble()};
            return norm(tree.view().nearest((Vec3d{p.x, p.z, -p.y} - full.origin).as<float>()).offset);
        };
        qInfo() << "metres from the mesh" << quantile(points, 0.95, fromMesh);
        QCOMPARE_LT(quantile(points, 0.95, fromMesh), 0.03f);
    }

    void anAssetHasTheDetailThatTheFinishedModelHasLost() {
        QCOMPARE(desk_.run("export p --asset out/a.glb").errorCode(), "stale");
        const Outcome outcome = desk_.must(
            "run p --until asset --set asset.faces=5000 --set asset.map_size=512 --set asset.levels=2 --set "
            "mesh.max_faces=10000");
        QCOMPARE_GT(figuresOf(outcome, "simplify")["error"].toDouble(), 0.0);
        QCOMPARE_LT(figuresOf(outcome, "asset")["error"].toDouble(1), 0.005);
        desk_.must("export p --asset out/a.glb --mesh out/finished.glb");
        const LitGlb asset(desk_ / "out/a.glb");
        QCOMPARE(asset.faceCount(), figuresOf(outcome, "asset")["faces"].toInt());
        QVERIFY(asset.faceCount() <= 5000 && asset.faceCount() > 4900);
        QCOMPARE(LitGlb(desk_ / "out/a_lod1.glb").faceCount(),
                 figuresOf(outcome, "asset")["faces_lod1"].toInt());
        const float degrees = degreesFrom(asset, readGeometry(desk_ / "out/full.ply"));
        qInfo() << "degrees from the refined mesh" << degrees;
        QCOMPARE_LT(degrees, 1.0f);
    }

    void anObjHasItsMapsBesideItAndReplacesOnlyItsOwn() {
        desk_.must("export p --asset obj/b[1].obj");
        QCOMPARE(int(readGeometry(desk_ / "obj/b[1].obj").faces.size()),
                 LitGlb(desk_ / "out/a.glb").faceCount());
        desk_.must("export p --asset obj/c.obj");
        const QString material = QString::fromStdString(readFile(desk_ / "obj/c.mtl"));
        for (const char* map : {"c_color.jpg", "c_normal.png", "c_occlusion.png"})
            QVERIFY(material.contains(map) && readPhoto(desk_ / "obj" / map).width >= 256);
        for (const char* theirs : {"obj/b[1]_lod1.obj", "obj/c_normal.png"})
            writeFile(desk_ / theirs, "theirs");
        QCOMPARE(desk_.run("export p --asset obj/b[1].obj").errorCode(), "bad_output");
        QCOMPARE(desk_.run("export p --asset obj/c.obj").errorCode(), "bad_output");
    }

    void mendsReachTheAsset() {
        desk_.must("edit p mend flatten all");
        desk_.must(
            "run p --until asset --set asset.levels=1 --set asset.map_size=256 --set asset.faces=1000");
        desk_.must("export p --asset out/a.glb");
        QVERIFY(!fs::exists(desk_ / "out/a_lod1.glb"));
        const std::vector<LitGlb::Sample> samples = LitGlb(desk_ / "out/a.glb").samples(1000);
        const auto isFlat = [&](const LitGlb::Sample& one) {
            return std::abs(dot(one.normal, one.plainNormal)) > 0.99f;
        };
        QCOMPARE_GT(std::ranges::count_if(samples, isFlat), 900);
    }

    void scansAndRecordingsGiveAssetsAndTiles() {
        JobControl control;
        writeSampleScans(desk_ / "scans", {.scanCount = 3, .width = 96}, control);
        writeSampleRecording(desk_ / "recording", {.frameCount = 5, .width = 128}, control);
        for (const QString kind : {"scans", "recording"}) {
            const Outcome outcome = desk_.must(
                QString("reconstruct %1 --project %1.maquette --quality draft --set asset.faces=2000 --set "
                        "asset.map_size=256 -o out/%1.glb --asset out/%1-asset.glb --tiles out/%1")
                    .arg(kind));
            QVERIFY(!test::warningsOf(outcome, "not_on_globe").isEmpty());
            QCOMPARE_LE(LitGlb(desk_ / ("out/" + kind + "-asset.glb").toStdString()).faceCount(), 2000);
        }
    }

    void everyGlbPassesTheValidator() {
        if (!test::hasNodeReaders()) QSKIP("The readers from npm are not installed");
        desk_.must("export p --mesh out/flattened.glb");
        const std::vector<fs::path> files = glbsBelow(desk_ / "out");
        QCOMPARE_GE(files.size(), 14U);
        QCOMPARE(test::gltfComplaints(files), "");
        std::string broken = readFile(desk_ / "out/a.glb");
        writeFile(desk_ / "broken.glb", broken.replace(broken.find("TEXCOORD_0"), 10, "TEXCOORD_1"));
        QVERIFY(!test::gltfComplaints({desk_ / "broken.glb"}).isEmpty());
    }
};
MAQUETTE_TEST(AssetCommandTest)

}  // namespace maquette

#include "asset_test.moc"
