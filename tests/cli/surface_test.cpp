// What a run says about its surface, and how flat a real, bare one comes out.
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/surface/mesh_health.h"
#include "tests/cli/shots.h"
#include "tests/support/flatness.h"
#include "tests/support/test.h"

namespace maquette {

class SurfaceTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

private slots:
    void isAuditedAndExportedWithItsDeviations() {
        test::writeShots(desk_ / "shots", 5);
        const test::Outcome outcome =
            desk_.must("reconstruct shots --strict --project p -o mesh.ply --cloud cloud.ply");
        for (const char* name : {"surface_coverage", "surface_misfit"})
            QVERIFY(outcome.column("audit", "name").contains(name));
        desk_.must("export p --mesh again.ply");
        QVERIFY(readFile(desk_ / "again.ply") == readFile(desk_ / "mesh.ply"));
        for (const char* name : {"mesh.ply", "cloud.ply"})
            QVERIFY(readFile(desk_ / name).substr(0, 600).find("property float deviation\n") !=
                    std::string::npos);

        desk_.must("edit p crop -100,-100,-100,0,100,100");
        const test::Outcome cropped = desk_.must("run p --strict --until mesh");
        QVERIFY(!cropped.column("audit", "name").contains("surface_coverage"));
        QVERIFY(cropped.column("audit", "name").contains("surface_misfit"));
    }

    void aProjectIsAsSmallAsCheckExpects() {
        constexpr int kPhotos = 5;
        test::writeShots(desk_ / "small", kPhotos);
        const QJsonValue estimate = desk_.must("check small").json["estimate"];
        desk_.must("reconstruct small --project s --cloud unit.ply --mesh small.glb");
        double bytes = 0;
        int depthMaps = 0;
        for (const auto& file : std::filesystem::directory_iterator(desk_ / "s/results")) {
            bytes += double(file.file_size());
            if (file.path().filename().string().starts_with("depth-") && !file.path().has_extension())
                ++depthMaps;
        }
        QCOMPARE(depthMaps, kPhotos);  // None of the passes before.
        QCOMPARE_LT(bytes, estimate["disk_bytes"].toDouble());
        QCOMPARE_LT(bytes, 12.0 * kPhotos * test::kShotWidth * test::kShotHeight);
        QCOMPARE(estimate["on_request"].toObject().keys(),
                 (QStringList{"asset", "elevation", "ortho", "solid", "splats"}));
        for (const Vec3f normal : readGeometry(desk_ / "unit.ply").normals)
            QCOMPARE_LT(std::abs(norm(normal) - 1), 1e-5f);
    }

    void aRealBareBoxIsWholeAndFlat() {
        const QString scene = test::dataPath("stereo/plastic").c_str();
        if (scene.isEmpty()) QSKIP("MAQUETTE_TEST_DATA is not set");
        QCOMPARE(test::runJson(desk_ / "", {"reconstruct", scene + "/images", scene + "/truth/cameras.txt",
                                            "-o", "box.ply", "--cameras", "cameras"})
                     .status,
                 0);
        const Geometry mesh = readGeometry(desk_ / "box.ply");
        const SparseModel model = sparseModelOf(readColmap(desk_ / "cameras"));
        const Lensf lens = model.lensOf(1).as<float>();
        const test::Flatness front =
            test::flatnessOf(test::cpu(), mesh, {lens.fx, lens.fy, lens.cx, lens.cy, lens.width, lens.height},
                             model.photos[1].cameraFromWorld.as<float>(), {230, 200}, {320, 340});
        QCOMPARE_GT(front.covered, 0.99);
        QCOMPARE_LT(front.degrees, 6.0);
        QCOMPARE_LE(meshHealth(mesh).pieces, 8);
    }
};
MAQUETTE_TEST(SurfaceTest)

}  // namespace maquette

#include "surface_test.moc"
