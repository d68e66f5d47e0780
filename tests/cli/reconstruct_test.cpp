#include <QElapsedTimer>
#include <csignal>

#include "core/base/random.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;
using test::Outcome;

class ReconstructTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    qint64 runMs_ = 0;

    Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }
    static QString reconstructInto(const QString& name) {
        return QString("reconstruct demo/images --quality draft -o %1.ply").arg(name);
    }
    void expectError(const QString& line, int status, const QString& code) {
        const Outcome outcome = run(line);
        QCOMPARE(outcome.errorCode(), code);
        QCOMPARE(outcome.status, status);
        QVERIFY(outcome.messages.contains(outcome.json["error"].toObject()["message"].toString()));
    }

private slots:
    void initTestCase() {
        QCOMPARE(run("demo demo --count 5 --width 320").status, 0);
        QElapsedTimer timer;
        timer.start();
        const Outcome first = run(reconstructInto("first"));
        runMs_ = timer.elapsed();
        QVERIFY2(first.status == 0, qPrintable(first.messages));
        QCOMPARE(first.column("stages", "name"),
                 QString("features matches cameras georeference depth cloud mesh refine simplify texture")
                     .split(' '));
        QVERIFY(!first.column("stages", "cached").contains("true"));
        QCOMPARE(first.column("inputs", "used"), QStringList(5, "true"));
        QVERIFY(first.messages.contains("Back end: " + first.json["backend"].toString()));
    }

    void aSecondRunRecomputesNothing() {
        const Outcome again = run("run first.maquette --quiet");
        QCOMPARE(again.column("stages", "cached"), QStringList(10, "true"));
        QCOMPARE(again.messages, "");
        QCOMPARE(run("status first").column("stages", "state"), QStringList(10, "done"));
    }

    void theBytesDoNotDependOnThreads() {
        QCOMPARE(run(reconstructInto("single") + " --threads 1").status, 0);
        QVERIFY(readFile(scratch_ / "single.ply") == readFile(scratch_ / "first.ply"));
    }

    void theBytesDoNotDependOnTheMemoryBudget() {
        QCOMPARE(run(reconstructInto("small") + " --memory 160M --gpu-memory 1").status, 0);
        QVERIFY(readFile(scratch_ / "small.ply") == readFile(scratch_ / "first.ply"));
        expectError(reconstructInto("starved") + " --backend cpu --memory 2MiB", 1, "memory");
        expectError(reconstructInto("starved") + " --memory lots", 2, "usage");
    }

    void killedAtAnyMomentItResumesToTheSameBytes() {
        Random random(5);
        for (int attempt = 0; attempt < 50; ++attempt) {
            test::Program program(scratch_ / "", reconstructInto("killed").split(' '));
            program.process().waitForFinished(random.below(int(runMs_ * (attempt + 1) / 200) + 1));
            program.process().kill();
            program.finish();
            if (!fs::exists(scratch_ / "killed.maquette/project.json")) continue;
            const Outcome status = run("status killed.maquette");
            QCOMPARE(status.status, 0);
            QVERIFY(!status.column("stages", "state").contains("running"));
        }
        QCOMPARE(run(reconstructInto("killed")).status, 0);
        QVERIFY(readFile(scratch_ / "killed.ply") == readFile(scratch_ / "first.ply"));
    }

    void anInterruptEndsWithStatus130() {
        test::Program program(scratch_ / "", {"demo", "long", "--count", "500"});
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(scratch_ / "long"), 60'000);
        kill(pid_t(program.process().processId()), SIGINT);
        QCOMPARE(program.finish().status, 130);
    }

    void exportsFollowTheRecipe() {
        fs::copy(scratch_ / "first.maquette", scratch_ / "edited", fs::copy_options::recursive);
        QCOMPARE(run("edit edited crop -9,-9,-9,0,9,9").status, 0);
        expectError("export edited --cameras cameras --mesh edited.ply", 1, "stale");
        QVERIFY(!fs::exists(scratch_ / "cameras"));
        QCOMPARE(run("edit edited undo").status, 0);
        QCOMPARE(run("export edited --cameras cameras --cloud cloud.ply --mesh edited.ply").status, 0);
        QVERIFY(readFile(scratch_ / "edited.ply") == readFile(scratch_ / "first.ply"));
        QVERIFY(readFile(scratch_ / "cloud.ply").starts_with("ply\nformat binary_little_endian"));
        QCOMPARE(readColmap(scratch_ / "cameras").images.at(4).name, "004.jpg");

        QCOMPARE(run("edit edited disable 000.jpg").status, 0);
        const Outcome partial = run("run edited --until matches");
        QCOMPARE(partial.column("stages", "state").mid(0, 3), (QStringList{"done", "done", "stale"}));
        QCOMPARE(partial.column("inputs", "used").first(), "false");
    }

    void copiesAndBrokenFilesAreNamedAndSkipped() {
        fs::copy(scratch_ / "demo/images", scratch_ / "messy");
        const std::string photo = readFile(scratch_ / "messy/002.jpg");
        writeFile(scratch_ / "messy/copy.jpg", photo);
        writeFile(scratch_ / "messy/cut.jpg", photo.substr(0, photo.size() / 2));
        writeFile(scratch_ / "messy/empty.jpg", "");
        const Outcome outcome = run("reconstruct messy --until cameras");
        QCOMPARE(outcome.column("inputs", "used"), QStringList(5, "true") + QStringList(3, "false"));
        QCOMPARE(outcome.column("warnings", "code"), (QStringList{"duplicate", "unreadable", "unreadable"}));
    }

    void unusableInputIsExplained() {
        fs::create_directory(scratch_ / "empty");
        expectError("reconstruct empty", 2, "no_inputs");
        expectError("reconstruct nowhere", 2, "no_inputs");
        expectError("reconstruct demo/images/000.jpg -o one.ply", 2, "too_few_photos");
        expectError("reconstruct demo/images -o mesh.doc", 2, "unknown_format");
        expectError("run first --until nothing", 2, "unknown_stage");
        expectError("set first qualty=high", 2, "unknown_setting");
        expectError("status demo", 2, "not_a_project");
        expectError("run first --frobnicate", 2, "usage");
        if (test::backendNamed("cuda") == nullptr) expectError("run first --backend cuda", 2, "no_gpu");
    }

    void photosThatShareNothingFailTheJob() {
        for (int index = 0; index < 3; ++index) {
            Image<std::uint8_t> noise(200, 150);
            for (int i = 0; i < 200 * 150; ++i)
                noise.pixels[i] = std::uint8_t(Random(index, i % 200 / 3, i / 600).below(256));
            writePng(scratch_ / "noise" / (std::to_string(index) + ".png"), noise);
        }
        expectError("reconstruct noise -o noise.ply", 1, "no_overlap");
        QVERIFY(run("status noise.maquette").column("stages", "state").contains("failed"));
    }

    void realPhotosArePlaced() {
        const std::string images = test::dataPath("photos/temple/images");
        if (images.empty()) QSKIP("MAQUETTE_TEST_DATA is not set");
        QStringList arguments{"reconstruct", "--project", "temple", "--until", "cameras"};
        for (int index = 6; index <= 12; ++index)
            arguments << QString::asprintf("%s/templeR%04d.png", images.c_str(), index);
        QCOMPARE(test::runJson(scratch_ / "", arguments).column("inputs", "used"), QStringList(7, "true"));
    }
};
MAQUETTE_TEST(ReconstructTest)

}  // namespace maquette

#include "reconstruct_test.moc"
