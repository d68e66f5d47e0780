
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/proximity/even_samples.h"
#include "core/surface/mesh_health.h"
#include "core/synthetic/range_scans.h"
#include "tests/cli/program.h"
#include "tests/support/crossings.h"
#include "tests/support/scratch.h"
#include "tests/support/shapes.h"
#include "tests/support/test.h"

namespace maquette {

class SolidCommandTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;
    QStringList ofThePlainRun_;
    static constexpr double kVolume = 0.11 * 0.09 * 0.04 + 0.05 * 0.03 * 0.03;

    test::Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }

    QString newWarnings(const test::Outcome& outcome) const {
        return outcome.column("warnings", "code").mid(ofThePlainRun_.size()).join(' ');
    }

    static double figure(const test::Outcome& outcome, const char* name) {
        return outcome.json["stages"].toArray().last()["figures"][name].toDouble();
    }

    /// 0 unless it is one closed piece that does not cut itself.
    static double volumeOf(const Geometry& mesh) {
        const MeshHealth health = meshHealth(mesh);
        const bool isSolid = health.sound() && health.borderEdges == 0 && health.pieces == 1;
        return isSolid && test::crossings::countIn(mesh) == 0 ? health.volume : 0;
    }
    double volumeIn(const char* file) { return volumeOf(readGeometry(scratch_ / file)); }

private slots:
    // Two blocks on z = 0, in scans that lie in place.
    void initTestCase() {
        synthetic::Scene scene;
        scene.add(synthetic::box({0, 0, 0}, {0.11, 0.09, 0.04}), {{0.8f, 0.2f, 0.2f}});
        scene.add(synthetic::box({0.02, 0.01, 0.04}, {0.05, 0.03, 0.03}, 30), {{0.2f, 0.2f, 0.8f}});
        for (int view = 0; view < 5; ++view) {
            const Vec3d eye{0.3 * std::cos(0.3 + view * 1.257), 0.3 * std::sin(0.3 + view * 1.257), 0.25};
            const synthetic::Camera camera{synthetic::centredLens(200, 160, 440),
                                           synthetic::lookAt(eye, {0, 0, 0.025})};
            Geometry scan = synthetic::rangeScan(scene, camera, 5e-5f, view, true);
            for (Vec3f& p : scan.positions) p = inverse(camera.cameraFromWorld).as<float>() * p;
            writeGeometry(scratch_ / "scans" / (std::to_string(view) + ".ply"), scan,
                          {.isReconstruction = false});
        }
        const test::Outcome done =
            run("reconstruct scans --project a.maquette --set align.guesses=0 --set solid.resolution=64");

        QVERIFY2(done.status == 0, qPrintable(done.output));
        QVERIFY(!done.column("stages", "name").contains("solid"));
        ofThePlainRun_ = done.column("warnings", "code");
    }

    void isComputedOnRequestAndSaysThatItHasNoScale() {
        QCOMPARE(run("export a.maquette --solid a.stl").errorCode(), "stale");
        QCOMPARE(run("export a.maquette --solid a.glb --run").errorCode(), "unknown_format");
        const test::Outcome done = run("export a.maquette --solid a.stl --run");
        QVERIFY2(done.status == 0, qPrintable(done.output));
        QCOMPARE(newWarnings(done), "no_scale");
        QCOMPARE_LT(std::abs(figure(done, "volume") / kVolume - 1), 0.02);
        QCOMPARE_LT(std::abs(volumeIn("a.stl") / figure(done, "volume") - 1), 1e-4);
        QCOMPARE(run("export a.maquette --mesh a.stl").column("warnings", "code"),
                 (QStringList{"colors_dropped", "not_solid", "no_scale"}));
    }

    void isInMillimetresForAPrinterAndStandsOnTheGround() {
        QCOMPARE(run("edit a.maquette ground 0,0,0 1,0,0 0,1,0").status, 0);
        QCOMPARE(run("edit a.maquette scale 0,0,0 0.1,0,0 0.2").status, 0);
        const test::Outcome done = run("export a.maquette --solid b.stl --run");
        QCOMPARE(newWarnings(done), "");
        const double volume = figure(done, "volume");
        QCOMPARE_LT(std::abs(volume / (8 * kVolume) - 1), 0.01);
        QCOMPARE_LT(std::abs(volumeIn("b.stl") / volume / 1e9 - 1), 1e-4);
        const Geometry stl = readGeometry(scratch_ / "b.stl");
        QCOMPARE(proximity::extentOf(stl.positions).low.z, 0.0f);
        QCOMPARE(std::filesystem::file_size(scratch_ / "b.stl"), 84 + 50 * stl.faces.size());
        for (const auto& [options, file, factor] : {std::tuple{"", "b.ply", 1.0},
                                                    {" --up y", "b.obj", 1.0},
                                                    {" --unit m", "c.stl", 1.0},
                                                    {" --unit in", "c.ply", std::pow(1 / 0.0254, 3)}}) {
            QCOMPARE(run(QString("export a.maquette --solid ") + file + options).status, 0);
            QCOMPARE_LT(std::abs(volumeIn(file) / volume / factor - 1), 1e-4);
        }
        QVERIFY(readFile(scratch_ / "b.ply", 400).find("deviation") != std::string::npos);
    }

    void writesA3mfThatAnotherReaderFindsSolid() {
        QCOMPARE(run("export a.maquette --solid b.3mf").status, 0);
        QProcess python;
        python.start("python3", {"-c", R"(
import sys, zipfile, xml.etree.ElementTree as X
z = zipfile.ZipFile(sys.argv[1])
X.fromstring(z.read('[Content_Types].xml'))
m = X.fromstring(z.read(X.fromstring(z.read('_rels/.rels'))[0].get('Target')[1:]))
colors = [c.get('color') for c in m.findall('.//{*}color')]
faces = m.findall('.//{*}triangle')
assert m.get('unit') == 'millimeter' and m.find('.//{*}item').get('objectid') == m.find('.//{*}object').get('id')
used = {colors[int(f.get(p))] for f in faces for p in ('p1', 'p2', 'p3')}
assert any(c[1:3] > c[5:7] for c in used) and any(c[1:3] < c[5:7] for c in used)
with open(sys.argv[2], 'w') as out:
    for v in m.findall('.//{*}vertex'): print('v', *map(v.get, 'xyz'), file=out)
    for f in faces: print('f', *(int(f.get('v' + k)) + 1 for k in '123'), file=out)
)",
                                 (scratch_ / "b.3mf").c_str(), (scratch_ / "read.obj").c_str()});
        if (!python.waitForStarted()) QSKIP("No python3");
        QVERIFY2(python.waitForFinished() && python.exitCode() == 0, python.readAllStandardError());
        QCOMPARE_LT(std::abs(volumeIn("read.obj") / volumeIn("b.stl") - 1), 1e-5);
        QCOMPARE(run("export a.maquette --solid again.3mf").status, 0);
        QVERIFY(readFile(scratch_ / "again.3mf") == readFile(scratch_ / "b.3mf"));
    }

    void otherExportsStayInMetresUnlessToldOtherwise() {
        const auto sizeIn = [&](const char* file) {
            return proximity::extentOf(readGeometry(scratch_ / file).positions).longestSide();
        };
        QVERIFY(run("export a.maquette --mesh m.stl --cloud m.ply")
                    .column("warnings", "code")
                    .contains("stl_in_metres"));
        QCOMPARE(run("export a.maquette --mesh cm.stl --cloud cm.ply --unit cm").column("warnings", "code"),
                 (QStringList{"colors_dropped", "not_solid"}));
        QCOMPARE_LT(std::abs(sizeIn("m.stl") - 0.22), 0.005);
        QCOMPARE_LT(std::abs(sizeIn("cm.stl") / sizeIn("m.stl") - 100), 1e-3);
        QCOMPARE_LT(std::abs(sizeIn("cm.ply") / sizeIn("m.ply") - 100), 1e-3);
    }

    void comparesFilesOfTwoUnits() {
        Geometry ball, larger;
        test::addBall(ball, {}, 50, -1, 320);
        test::addBall(larger, {}, 0.051, -1, 60);
        writeGeometry(scratch_ / "drawing.stl", ball);
        writeGeometry(scratch_ / "part.ply", larger);
        QCOMPARE(run("compare part.ply part.ply --reference-unit cm").column("warnings", "code"),
                 QStringList{"sizes_differ"});
        const test::Outcome done =
            run("compare part.ply drawing.stl --reference-unit mm --tolerance 1.1mm -o map.ply");
        for (const char* name : {"rms", "median", "p95", "mean"})
            QCOMPARE_LT(std::abs(done.json[name].toDouble() / 0.001 - 1), 0.01);
        QVERIFY(done.json["within"] == 1 && done.json["warnings"].toArray().isEmpty());
        QCOMPARE(
            run("compare drawing.stl part.ply --unit mm --reference-unit m --tolerance 0.5").json["within"],
            0);
        QVERIFY(readFile(scratch_ / "map.ply", 400).find("property float distance") != std::string::npos);
        QCOMPARE(readGeometry(scratch_ / "map.ply").colors.size(), larger.positions.size());

        QCOMPARE(run("compare part.ply drawing.stl -o part.ply").errorCode(), "bad_output");
        QCOMPARE(run("compare part.ply drawing.stl -o map.obj").errorCode(), "unknown_format");
        QCOMPARE(run("compare part.ply drawing.stl --tolerance wide").errorCode(), "usage");
        QCOMPARE(run("compare part.ply missing.stl").status, 2);
    }

    void alignsAndWritesTheFileWhereItFits() {
        Geometry shape = test::pebble(60);
        writeGeometry(scratch_ / "pebble.obj", shape);
        for (Vec3f& p : shape.positions) p = Vec3f{p.y + 3, p.z, p.x};
        writeGeometry(scratch_ / "turned.ply", shape);
        const test::Outcome done = run("compare turned.ply pebble.obj --align -o fitted.ply");
        QCOMPARE_LT(done.json["max"].toDouble(1), 1e-4);
        QCOMPARE_LT(std::abs(done.json["transform"][1][3].toDouble() + 3), 1e-4);
        QCOMPARE_LT(run("compare fitted.ply pebble.obj").json["max"].toDouble(1), 1e-4);
    }
};
MAQUETTE_TEST(SolidCommandTest)

}  // namespace maquette

#include "solid_test.moc"
