// Nothing of the user's is replaced, deleted or emptied.
#include <QStandardPaths>

#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;
using test::Outcome;

class KeepingTest : public QObject {
    Q_OBJECT

    test::Desk desk_;
    const QString quick_ = " --set depth.max_size=120 --set refine.enabled=false";

    void plant(const QString& names) {
        for (const QString& name : names.split(' ')) writeFile(desk_ / name.toStdString(), "mine");
    }
    bool areMine(const QString& names) {
        return std::ranges::all_of(names.split(' '), [&](const QString& name) {
            return fs::exists(desk_ / name.toStdString()) && readFile(desk_ / name.toStdString()) == "mine";
        });
    }
    bool isRefused(const QString& line) {
        const Outcome outcome = desk_.run(line);
        return outcome.errorCode() == "bad_output" && outcome.messages.contains("--overwrite");
    }
    QString valueOf(const QString& project, const QString& key) {
        const Outcome listed = desk_.must("set " + project);
        return listed.column("settings", "value")[listed.column("settings", "key").indexOf(key)];
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "photos", 4);
        desk_.must("reconstruct photos --project base --set refine.enabled=false");
        Image<std::uint8_t> half(32, 24, 255);
        std::fill_n(half.pixels.begin(), 32 * 4, 0);
        writePng(desk_ / "half.png", half);
    }

    void aDatasetKeepsWhatWasAddedAndDropsWhatIsStale() {
        desk_.copy("base", "fewer");
        desk_.must("export base --dataset set");
        const QString added = "set/masks/frame_00001.png set/sparse/1/x.bin set/images/my.jpg";
        plant(added);
        desk_.must("edit fewer disable 3.jpg");
        desk_.must("export fewer --dataset set --run");
        QVERIFY(areMine(added) && fs::exists(desk_ / "set/images/frame_00003.jpg"));
        QVERIFY(!fs::exists(desk_ / "set/images/frame_00004.jpg"));

        desk_.must("edit fewer mask 0.jpg half.png");
        QVERIFY(isRefused("export fewer --dataset set --run") && areMine(added));
        desk_.must("export fewer --dataset set --run --overwrite");
        QVERIFY(!areMine("set/masks/frame_00001.png") && areMine("set/images/my.jpg"));
        desk_.must("export base --dataset set");
        QVERIFY(!fs::exists(desk_ / "set/masks"));
    }

    void filesThatWereNotNamedAreNotReplaced_data() {
        QTest::addColumn<QString>("files");
        QTest::addColumn<QString>("line");
        QTest::newRow("photos") << "a/images/000.jpg"
                                << "demo a --count 2 --width 64";
        QTest::newRow("frames") << "b/depth/000000.png b/intrinsics.json"
                                << "demo b --kind rgbd --count 2 --width 64";
        QTest::newRow("scans") << "c/scan00.ply"
                               << "demo c --kind scans --count 2 --width 64";
        QTest::newRow("model") << "d/cameras.bin d/points3D.bin"
                               << "export base --cameras d";
        QTest::newRow("rigs") << "e/rigs.bin"
                              << "export base --cameras e";
        QTest::newRow("text model") << "f/images.txt"
                                    << "export base --cameras f";
        QTest::newRow("other part") << "g/part-2/images.bin"
                                    << "export base --cameras g";
        QTest::newRow("materials") << "h/house.mtl h/house_texture1.jpg"
                                   << "export base --mesh h/house.obj";
        QTest::newRow("adjusted") << "i/cameras.bin"
                                  << "adjust a/truth -o i";
    }

    void filesThatWereNotNamedAreNotReplaced() {
        QFETCH(QString, files);
        QFETCH(QString, line);
        plant(files);
        QVERIFY(isRefused(line) && areMine(files));
        desk_.must(line + " --overwrite");
        QVERIFY(!areMine(files.split(' ').first()));
        desk_.must(line);
    }

    void aRefusalComesBeforeAnythingIsWritten() {
        desk_.must("export base --mesh retouched/m.obj");
        plant("retouched/m_texture1.jpg retouched/m.obj");
        QVERIFY(isRefused("reconstruct photos --cloud retouched/c.ply -o retouched/m.obj"));
        QVERIFY(!fs::exists(desk_ / "retouched/c.ply") && !fs::exists(desk_ / "retouched/m.maquette"));
        fs::remove(desk_ / "retouched/m_texture1.jpg");
        desk_.must("export base --mesh retouched/m.obj");
        QCOMPARE(desk_.run("features photos/0.jpg -o photos/1.jpg").errorCode(), "bad_output");
    }

    void aRecordCannotReachOutOfItsFolder() {
        desk_.must("export base --cameras sent/model");
        const QString record = QString::fromStdString(readFile(desk_ / "sent/model/.model.exported"));
        fs::copy(desk_ / "sent/model/cameras.bin", desk_ / "sent/cameras.bin");
        writeFile(desk_ / "sent/model/.model.exported",
                  (record + QString(record).replace(" \"", " \"../")).toStdString());
        desk_.must("export base --cameras sent/model");
        QVERIFY(fs::exists(desk_ / "sent/cameras.bin"));
    }

    void anExportNeverAltersASuppliedModel() {
        desk_.must("export base --cameras own/0");
        desk_.must("reconstruct photos own --project supplied --until cameras");
        for (const QString folder : {"own", "own/0"})
            QCOMPARE(desk_.run("export supplied --overwrite --cameras " + folder).errorCode(), "bad_output");
    }

    void anExportLeavesNoStalePartAndIsNoInput() {
        desk_.copy("photos", "beside");
        desk_.copy("base", "paged");
        desk_.must("run paged --set texture.page_size=256 --set texture.seam_cost=0");
        desk_.must("export paged --mesh beside/m.obj");
        QVERIFY(fs::exists(desk_ / "beside/m_texture2.jpg"));
        desk_.must("export base --mesh beside/m.obj --cloud beside/a.xyz");
        desk_.must("export base --cloud beside/b.xyz");
        QVERIFY(!fs::exists(desk_ / "beside/m_texture2.jpg"));
        QCOMPARE(desk_.must("check beside").column("inputs", "name"),
                 QString("0.jpg 1.jpg 2.jpg 3.jpg").split(' '));
        QCOMPARE(desk_.must("check beside/0.jpg beside/m_texture1.jpg").column("inputs", "name"),
                 QStringList{"0.jpg"});
        QCOMPARE(desk_.must("check beside/a.xyz").json["kind"].toString(), "scans");
    }

    void aPatternTakesNoExportForAScan() {
        desk_.must("demo ring --kind scans --count 2 --width 64");
        desk_.must("export base --cloud ring/all.ply");
        QCOMPARE(
            desk_.must("check ring/all.ply ring/scan00.ply ring/scan01.ply").json["inputs"].toArray().size(),
            2);
        QCOMPARE(desk_.must("check ring/all.ply ring/scan00.ply").json["inputs"].toArray().size(), 2);
    }

    void aLateFrameTakesItsPlace() {
        desk_.must("demo late --kind rgbd --count 3 --width 64");
        fs::rename(desk_ / "late/depth/000001.png", desk_ / "aside.png");
        desk_.must("new gaining late");
        fs::rename(desk_ / "aside.png", desk_ / "late/depth/000001.png");
        QCOMPARE(desk_.must("add gaining late").column("inputs", "name")[1], "depth/000001.png");
    }

    void cleanDeletesOnlyItsOwnFiles() {
        desk_.copy("base", "used");
        desk_.must("clean used");
        desk_.must("export used --mesh used/results/final.glb");
        const QString files =
            "used/masks/0.png used/results/notes used/video-frames/mine/000001.jpg used/.maquette-notes "
            "used/masks/" +
            QString(32, 'a') + ".png";
        plant(files);
        desk_.must("edit used mask 0.jpg half.png");
        desk_.must("edit used undo");
        desk_.must("edit used uncrop");
        QCOMPARE(desk_.must("clean used").json["files"].toInt(), 1);
        desk_.must("clean used --all");
        QVERIFY(areMine(files) && fs::exists(desk_ / "used/results/final.glb"));
    }

    void anAbsurdEditIsRefusedAndTheProjectOpens() {
        desk_.copy("base", "absurd");
        const std::string before = readFile(desk_ / "absurd/project.json");
        for (const QString edit : {"scale 0,0,0 1,0,0 1e40", "scale 0,0,0 1e-100,0,0 1e300",
                                   "scale 0,0,0 1,0,0 1e-40", "ground 1e200,0,0 0,1,0 0,0,1"})
            QCOMPARE(desk_.run("edit absurd " + edit).errorCode(), "bad_edit");
        QCOMPARE(readFile(desk_ / "absurd/project.json"), before);
    }

    void onlyTheSettingsOfReconstructLapse() {
        desk_.must("new w.maquette photos --set features.max_count=900 --set matches.ratio=0.7");
        const QString line = "reconstruct photos -o w.ply --until mesh" + quick_;
        desk_.must(line + " --set matches.ratio=0.75 --set mesh.smoothing=1 --set mesh.cell_size=4");
        desk_.must("set w mesh.cell_size=3");
        desk_.must(line);
        QCOMPARE(valueOf("w", "features.max_count"), "900");
        QCOMPARE(valueOf("w", "matches.ratio"), "0.7");
        QCOMPARE(valueOf("w", "mesh.smoothing"), "2");
        QCOMPARE(valueOf("w", "mesh.cell_size"), "3");
    }

    void aVideosFramesOutliveAnotherCaptureAndCleaning() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        QCOMPARE(QProcess::execute("ffmpeg", {"-v", "error", "-i", (desk_ / "photos/%d.jpg").c_str(), "-c:v",
                                              "copy", (desk_ / "walk.mp4").c_str()}),
                 0);
        desk_.must("new added photos");
        test::Program adding(desk_ / "", {"add", "added", "walk.mp4", "--json"});
        while (!adding.process().waitForFinished(1))
            if (const Outcome cleaned = desk_.run("clean added"); cleaned.status != 0)
                QCOMPARE(cleaned.errorCode(), "busy");
        QCOMPARE(adding.finish().column("inputs", "used"), QStringList(8, "true"));
        QCOMPARE(desk_.must("check added").column("inputs", "used"), QStringList(8, "true"));

        for (int time = 0; time < 2; ++time)
            QVERIFY(desk_.must("reconstruct walk.mp4 -o v.ply" + quick_)
                        .json["project"]
                        .toString()
                        .endsWith("/v.maquette"));
        fs::remove(desk_ / "walk.mp4");
        QVERIFY(desk_.must("reconstruct photos -o v.glb" + quick_)
                    .json["project"]
                    .toString()
                    .endsWith("/v-2.maquette"));
        desk_.must("clean v.maquette");
        QCOMPARE(desk_.must("check v.maquette").column("inputs", "used"), QStringList(4, "true"));
    }

    void aLimitRefuses() {
        writeFile(desk_ / "long.txt", "EPSG:32632\n" + std::string(17 << 20, '\n'));
        QVERIFY(desk_.run("reconstruct photos --project long --until cameras --set control.file=long.txt")
                    .messages.contains("longer than"));
        desk_.copy("photos", "deep");
        writeFile(desk_ / ("deep" + QString("/d").repeated(33).toStdString()) / "4.jpg", "a photo");
        QCOMPARE(desk_.run("check deep").errorCode(), "bad_folder");

        desk_.must("demo walk --kind rgbd --count 2 --width 128");
        QCOMPARE(desk_.run("reconstruct walk --set camera.intrinsics=0.82,1.09,0.5,0.5").errorCode(),
                 "bad_intrinsics");
        QCOMPARE_GT(desk_.must("check walk --set rgbd.voxel_size=0.0005")
                        .json.value("estimate")["memory_bytes"]
                        .toDouble(),
                    2e9);
    }
};
MAQUETTE_TEST(KeepingTest)

}  // namespace maquette

#include "keeping_test.moc"
