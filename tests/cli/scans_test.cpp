#include "core/base/statistics.h"
#include "core/io/file.h"
#include "core/surface/mesh_health.h"
#include "tests/align/scenes.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {

class ScansTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;

    test::Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }

    /// How far the exported poses put a scan's first point from its true place, at worst.
    double worstMiss(const std::string& poses, const std::string& truth, Vec3d origin = {}) {
        const std::vector<test::TrueScan> found = test::readScans(scratch_ / poses),
                                          real = test::readScans(scratch_ / truth);
        double worst = found.size() == real.size() ? 0 : HUGE_VAL;
        for (std::size_t i = 0; i < minOf(found.size(), real.size()); ++i) {
            const auto pointOf = [](const test::TrueScan& scan) {
                return scan.worldFromFile * (scan.geometry.origin + scan.geometry.positions[0].as<double>());
            };
            worst = maxOf(worst, norm(pointOf(found[i]) - origin - pointOf(real[i])));
        }
        return worst;
    }

private slots:
    void initTestCase() { QCOMPARE(run("demo demo --kind scans --count 3 --width 160").status, 0); }

    void aLaterRunCarriesOnFromTheAlignment() {
        QCOMPARE(run("reconstruct demo --project halves.maquette --until align").status, 0);
        QCOMPARE(run("run halves.maquette").column("stages", "cached"), (QStringList{"true", "", "", ""}));
    }

    void makesAMeshFromAFolderOfScans() {
        const test::Outcome done = run("reconstruct demo --project a.maquette -o demo/mesh.ply");
        QVERIFY2(done.status == 0, qPrintable(done.output));
        QCOMPARE(done.column("stages", "name"), (QStringList{"align", "cloud", "mesh", "simplify"}));
        QCOMPARE(done.json["pairs"].toArray().size(), 3);
        QCOMPARE_GT(done.json["pairs"][0]["overlap"].toDouble(), 0.3);
        QCOMPARE(run("export a.maquette --poses demo/poses.txt").status, 0);
        QCOMPARE_LT(worstMiss("demo/poses.txt", "demo/truth.txt"), 0.001);

        const Geometry mesh = readGeometry(scratch_ / "demo/mesh.ply");
        QVERIFY(meshHealth(mesh).sound());
        const synthetic::Scene scene = synthetic::sampleScene();
        std::vector<float> errors;
        for (const Vec3f point : mesh.positions)
            errors.push_back(float(std::abs(scene.distance(point.as<double>()))));
        QCOMPARE_LT(median(errors), 0.0015f);
        // The mesh in the folder is not taken for a fourth scan.
        QCOMPARE(run("reconstruct demo --project a.maquette").json["inputs"].toArray().size(), 3);
    }

    void takesAQualityAndABudgetOfFaces() {
        const auto facesWith = [&](const QString& options) {
            return run("reconstruct demo --project q.maquette " + options)
                .json["stages"][3]["figures"]["faces"]
                .toInt();
        };
        const int normal = facesWith("--quality normal"), draft = facesWith("--quality draft");
        QVERIFY(draft > normal / 6 && draft < normal / 2);
        const int few = facesWith("--set mesh.max_faces=1000");
        QVERIFY(few > 900 && few <= 1000);
    }

    void namesWhatItLeavesOut() {
        writeGeometry(scratch_ / "waves.xyz", test::waves(0.5f));
        writeFile(scratch_ / "cut.ply", readFile(scratch_ / "demo/scan02.ply", 5000));
        const test::Outcome done =
            run("reconstruct waves.xyz demo/scan00.ply cut.ply demo/scan01.ply --project b.maquette --until "
                "align");
        QCOMPARE(done.status, 0);
        const QStringList reasons = done.column("inputs", "reason");
        QVERIFY(reasons[0].startsWith("It fits no other scan") && reasons[2].contains("the file ends after"));
        QVERIFY(reasons[1].isEmpty() && reasons[3].isEmpty());
        QCOMPARE(done.column("warnings", "code"), (QStringList{"truncated", "scan_left_out"}));
        const test::Outcome failed = run("reconstruct cut.ply --project c.maquette");
        QCOMPARE(failed.status, 2);
        QCOMPARE(failed.errorCode(), "truncated");
    }

    void takesOtherFormatsSurveyCoordinatesAndAStart() {
        const Vec3d origin{665187.5, 5648349.25, 241};
        std::vector<test::TrueScan> scans = test::readScans(scratch_ / "demo/truth.txt");
        const std::string truth = readFile(scratch_ / "demo/truth.txt");
        writeFile(scratch_ / "demo/two.txt", truth.substr(0, truth.find("scan02")));
        scans[0].geometry.origin += origin;
        writeGeometry(scratch_ / "site/a.las", scans[0].geometry,
                      {.crsWkt = "LOCAL_CS[\"site\"]", .isReconstruction = false});
        QCOMPARE(run("convert demo/scan01.ply site/b.xyz").json["vertices"].toInt(),
                 int(scans[1].geometry.positions.size()));

        QCOMPARE(run("reconstruct site --project d.maquette --until align --set align.guesses=0")
                     .column("warnings", "code"),
                 QStringList{"scan_left_out"});
        QString pairs;
        for (const Vec3d point : {Vec3d{0, 0, 0.9}, {0.2, 0, 0.8}, {0, 0.2, 0.7}})
            for (const Vec3d p : {point, origin + scans[1].worldFromFile * point + Vec3d{0.01, 0, 0}})
                pairs += QString::asprintf(" %.3f,%.3f,%.3f", p.x, p.y, p.z);
        QCOMPARE(run("edit d.maquette start b.xyz b.xyz" + pairs).errorCode(), "bad_edit");
        QCOMPARE(run("edit d.maquette start b.xyz a.las" + pairs).status, 0);
        QCOMPARE(run("export d.maquette --poses site/poses.txt").errorCode(), "stale");
        QCOMPARE(run("run d.maquette --until cloud").status, 0);
        QCOMPARE(run("export d.maquette --poses site/poses.txt --cloud cloud.ply").status, 0);
        QCOMPARE_LT(worstMiss("site/poses.txt", "demo/two.txt", origin), 0.001);
        QCOMPARE_LT(norm(readGeometry(scratch_ / "cloud.ply").origin - origin), 1.0);
        QCOMPARE(run("export d.maquette --cloud cloud.las").status, 0);
        QVERIFY(readFile(scratch_ / "cloud.las").find("LOCAL_CS[\"site\"]") != std::string::npos);
    }

    void eachPointOfAFileOfSeveralScansFacesItsScanner() {
        // Two scanners see the two sides of a thin wall.
        QString ptx;
        for (const int side : {1, -1}) {
            ptx += QString("60\n60\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n%1 0 0 0\n0 %1 0 0\n0 0 1 0\n%2 0 0 1\n")
                       .arg(side)
                       .arg(-3 * side);
            for (int ray = 0; ray < 3600; ++ray)
                ptx += QString("2.8 %1 %2 0.5\n").arg(0.02 * (ray % 60) - 0.6).arg(0.02 * int(ray / 60));
        }
        writeFile(scratch_ / "wall.ptx", ptx.toStdString());
        const test::Outcome done = run("reconstruct wall.ptx --until cloud --cloud wall.ply");
        QCOMPARE(done.column("warnings", "code"), {});
        const Geometry cloud = readGeometry(scratch_ / "wall.ply");
        QCOMPARE_GT(cloud.positions.size(), 7000U);
        for (std::size_t i = 0; i < cloud.positions.size(); ++i)
            QCOMPARE_GT(cloud.normals[i].x * cloud.positions[i].x, 0.19f);
    }
};

MAQUETTE_TEST(ScansTest)

}  // namespace maquette

#include "scans_test.moc"
