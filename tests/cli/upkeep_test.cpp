#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "core/io/file.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/run.h"
#include "core/project/project_file.h"
#include "tests/cli/shots.h"
#include "tests/support/small_card.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

void limit(int resource, rlim_t most) {
    const rlimit both{most, most};
    setrlimit(resource, &both);
}

}  // namespace

class UpkeepTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    /// A copy of the solved project.
    fs::path copyAs(const char* name) {
        fs::copy(desk_ / "solved", desk_ / name, fs::copy_options::recursive);
        return desk_ / name;
    }
    Outcome runRestricted(const QString& line, const std::function<void()>& restrict) {
        return test::Program(desk_ / "", (line + " --json").split(' '), restrict).finish();
    }
    bool resumesToTheSameBytes(const QString& project) {
        return desk_.run("run " + project + " --until cameras").status == 0 &&
               desk_.run("export " + project + " --cameras again").status == 0 &&
               readFile(desk_ / "again/points3D.bin") == readFile(desk_ / "first/points3D.bin");
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "photos", 3);
        QCOMPARE(desk_.run("reconstruct photos --project solved --until cameras").status, 0);
        QCOMPARE(desk_.run("export solved --cameras first").status, 0);
    }

    void cleanFreesOnlyWhatNothingRefersTo() {
        const fs::path project = copyAs("cleaned");
        QCOMPARE(desk_.run("clean cleaned").json["files"].toInt(), 0);
        QCOMPARE(desk_.run("run cleaned --until cameras --set features.max_count=300").status, 0);
        writeFile(project / "results/.maquette-0-0.tmp", "left by a kill");
        writeFile(project / "notes.txt", "the user's");
        const auto count = [](const fs::path& folder) {
            return std::distance(fs::directory_iterator(folder / "results"), {});
        };
        QCOMPARE_GT(desk_.run("clean cleaned").json["bytes"].toInt(), 10'000);
        QCOMPARE(count(project), count(desk_ / "solved"));
        QCOMPARE(desk_.run("run cleaned --until cameras").column("stages", "cached").mid(0, 3),
                 QStringList(3, "true"));
        QCOMPARE(desk_.run("clean cleaned --all").status, 0);
        QCOMPARE(count(project), 0);
        QVERIFY(fs::exists(project / "notes.txt"));
    }

    void aMissingPhotoIsFoundAgainByItsContents() {
        copyAs("relinked");
        fs::create_directories(desk_ / "elsewhere/deep");
        fs::rename(desk_ / "photos/1.jpg", desk_ / "elsewhere/deep/renamed.jpg");
        fs::copy(desk_ / "photos/0.jpg", desk_ / "elsewhere/1.jpg");
        QVERIFY(test::warningsOf(desk_.run("status relinked"), "missing_input").contains("1.jpg"));
        QCOMPARE(desk_.run("run relinked").errorCode(), "missing_input");
        QCOMPARE(desk_.run("relink relinked photos").errorCode(), "missing_input");
        QCOMPARE(desk_.run("relink relinked elsewhere").json["relinked"].toArray(), QJsonArray{"1.jpg"});
        const Outcome after = desk_.run("run relinked --until cameras");
        fs::copy(desk_ / "elsewhere/deep/renamed.jpg", desk_ / "photos/1.jpg");
        QCOMPARE(after.column("stages", "cached").mid(0, 3), QStringList(3, "true"));
        QCOMPARE(after.column("warnings", "code"), QStringList());
    }

    void aFullDiskFailsOneJob() {
        const Outcome full = runRestricted("reconstruct photos --project full --until cameras",
                                           [] { limit(RLIMIT_FSIZE, 8192); });
        QCOMPARE(full.errorCode(), "unwritable");
        QCOMPARE(full.status, 1);
        QVERIFY(full.messages.contains("holds larger files"));
        QVERIFY(resumesToTheSameBytes("full"));
    }

    void aReadOnlyFolderFailsOneJob() {
        const fs::path results = copyAs("locked") / "results";
        QCOMPARE(desk_.run("clean locked --all").status, 0);
        fs::permissions(results, fs::perms::owner_read | fs::perms::owner_exec);
        // Permissions then bind the superuser too.
        const Outcome locked =
            runRestricted("run locked --until cameras", [] { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); });
        fs::permissions(results, fs::perms::owner_all);
        if (locked.status == 0) QSKIP("This user may write anywhere");
        QCOMPARE(locked.errorCode(), "unwritable");
        QVERIFY(locked.messages.contains("permission denied"));
        QVERIFY(resumesToTheSameBytes("locked"));
    }

    void tooLittleMemoryFailsOneJobAndLeaksNothing() {
        const Project project = loadProject(copyAs("crowded"));
        fs::remove_all(project.folder / "results");
        test::SmallCard backend;
        const auto runWith = [&](std::size_t capacity) {
            backend.capacity = capacity;
            JobControl control;
            return test::errorCodeOf([&] {
                runProject(project, std::make_shared<ResultStore>(project.folder, backend),
                           {.targets = {"cameras"}}, control);
            });
        };
        QCOMPARE(runWith(1 << 20), "gpu_memory");
        QCOMPARE(backend.bytesInUse(), 0U);
        QCOMPARE(desk_.run("status crowded").column("stages", "state").first(), "failed");
        QCOMPARE(runWith(1 << 30), "");
        QCOMPARE(desk_.run("status crowded").column("stages", "state").mid(0, 3), QStringList(3, "done"));
    }

    void aStrangersProjectWritesNothingOutsideItself() {
        writeFile(desk_ / "victim/kept.txt", "kept");
        const fs::path project = copyAs("stranger");
        for (const char* link : {"results", "masks", "video-frames"}) {
            fs::remove_all(project / link);
            fs::create_directory_symlink("../victim", project / link);
            for (const char* command : {"run stranger", "clean stranger --all"})
                QCOMPARE(desk_.run(command).errorCode(), "unsafe_project");
            fs::remove(project / link);
        }
        for (const char* link : {"exported.frame", "project.spare.json"}) {
            fs::remove(project / link);
            fs::create_symlink("../victim/kept.txt", project / link);
        }
        QCOMPARE(desk_.run("set stranger quality=high").status, 0);
        const QString recipe = QString::fromStdString(readFile(project / "project.json"));
        for (const QString name : {"../victim/0.jpg", "/0.jpg"}) {
            writeFile(project / "project.json",
                      QString(recipe).replace("\"0.jpg\"", '"' + name + '"').toStdString());
            QCOMPARE(desk_.run("run stranger").errorCode(), "unsafe_project");
        }
        QCOMPARE(std::distance(fs::directory_iterator(desk_ / "victim"), {}), 1);
        QCOMPARE(readFile(desk_ / "victim/kept.txt"), "kept");
    }

    void whatIsPastALimitIsRefusedInLittleTimeAndMemory() {
        const auto runCapped = [&](const QString& line) {
            return runRestricted(line + " --backend cpu --threads 1", [] {
                limit(RLIMIT_DATA, 400 << 20);
                limit(RLIMIT_CPU, 10);
            });
        };
        std::string photo = readFile(desk_ / "photos/0.jpg", 2000);
        for (const char* size : {"\x3a\x98\x3a\x98", "\xfd\xe8\xfd\xe8"})  // 15,000 and 65,000 pixels square.
            writeFile(desk_ / "huge" / (std::to_string(size[0]) + ".jpg"),
                      photo.replace(photo.find("\xff\xc0") + 5, 4, size));
        fs::create_directory_symlink(".", desk_ / "huge/loop");
        const Outcome pixels = runCapped("check huge");
        QCOMPARE(test::warningsOf(pixels, "unreadable").count("the image claims"), 2);

        const fs::path project = copyAs("deep");
        fs::remove(project / "project.spare.json");
        writeFile(project / "project.json", std::string(1'000'000, '['));
        QCOMPARE(runCapped("status deep").errorCode(), "damaged_project");
        writeFile(project / "project.json", R"({"format": 1, "kind": "photos", "inputs": [)" +
                                                QString("0,").repeated(200'000).toStdString() + "0]}");
        QCOMPARE(runCapped("status deep").errorCode(), "too_many_inputs");
    }
};
MAQUETTE_TEST(UpkeepTest)

}  // namespace maquette

#include "upkeep_test.moc"
