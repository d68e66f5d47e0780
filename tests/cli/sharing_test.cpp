// Processes that meet in one project, get killed, or find a file system that lacks something.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <deque>

#include "core/base/platform/process.h"
#include "core/io/file.h"
#include "core/project/lease.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using test::Outcome;

/// From here on, the process gets the answers of a file system without locks and syncs.
void lackLocksAndSyncs() {
    std::array<sock_filter, 6> steps{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_flock},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOLCK},
                                      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_fdatasync},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EINVAL},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog program{steps.size(), steps.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        _exit(77);
}

}  // namespace

class SharingTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    std::vector<Outcome> atOnce(int count, const QString& line, const std::function<void()>& restrict = {}) {
        std::deque<test::Program> programs;
        for (int i = 0; i < count; ++i)
            programs.emplace_back(desk_ / "", (line + " --json").split(' '), restrict);
        std::vector<Outcome> outcomes;
        for (test::Program& program : programs) outcomes.push_back(program.finish());
        return outcomes;
    }

private slots:
    void initTestCase() {
        test::writeShots(desk_ / "photos", 3);
        desk_.must("reconstruct photos --project base --until cameras");
    }

    void editsAtOnceAreAllKeptWithoutLocksAndSyncs() {
        desk_.copy("base", "unlocked");
        for (const Outcome& outcome : atOnce(12, "edit unlocked uncrop", lackLocksAndSyncs)) {
            if (outcome.status == 77) QSKIP("System calls cannot be filtered here");
            QVERIFY2(outcome.status == 0, qPrintable(outcome.messages));
        }
        QCOMPARE(desk_.must("status unlocked").json["edits"].toArray().size(), 12);
    }

    void equalCommandsAtOnceShareOneProject() {
        for (const QString project : {"", " --project named"})
            for (const Outcome& outcome : atOnce(4, "reconstruct photos --until features" + project))
                QVERIFY2(outcome.status == 0, qPrintable(outcome.messages));
        QVERIFY(!fs::exists(desk_ / "photos-2.maquette"));
    }

    void cleanWaitsForTheLivingAlone() {
        desk_.copy("base", "held");
        {
            const Lease lease(desk_ / "held", Lease::Purpose::Use);
            QCOMPARE(desk_.run("clean held").errorCode(), "busy");
        }
        const fs::path elsewhere = desk_ / "held/.lease.use.0badf00d_1_77.5.node7";
        writeFile(elsewhere, "");
        QVERIFY(desk_.run("clean held").messages.contains("the process 77 on node7"));
        QVERIFY(isAtWork(desk_ / "held", "0badf00d_1_77"));
        fs::last_write_time(elsewhere, fs::file_time_type::clock::now() - std::chrono::minutes(2));
        QVERIFY(!isAtWork(desk_ / "held", "0badf00d_1_77"));
        // A container of this machine that has ended holds no lock.
        const std::string machine = processName().substr(0, processName().find('_'));
        writeFile(desk_ / "held" / (".lease.use." + machine + "_1_1.5.container"), "");
        desk_.must("clean held");
    }

    void aKilledRunIsNotRunning() {
        desk_.copy("base", "killed");
        test::Program run(desk_ / "", {"run", "killed", "--set", "depth.max_size=1280", "--backend", "cpu"});
        QTRY_VERIFY_WITH_TIMEOUT(desk_.run("status killed").column("stages", "state").contains("running"),
                                 60'000);
        run.process().kill();
        run.finish();
        QVERIFY(!desk_.run("status killed").column("stages", "state").contains("running"));
        desk_.must("clean killed");
    }

    void anExportSweepsWhatAKilledOneLeft() {
        const std::string own = processName(), ended = own.substr(0, own.rfind('_')) + "_99999999";
        const fs::path left = desk_ / "out" / (".maquette-" + ended + "-1.tmp"),
                       growing = desk_ / "out" / temporaryName();
        for (const fs::path& file : {left / "part", growing}) writeFile(file, "half");
        desk_.must("export base --report out/report.html");
        QVERIFY(!fs::exists(left) && fs::exists(growing));
    }

    void outputThatCannotBeWrittenIsAFailure() {
        for (const QString line : {"status base", "--version"})
            QCOMPARE(atOnce(1, line, [] { dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO); }).front().status,
                     1);
    }
};
MAQUETTE_TEST(SharingTest)

}  // namespace maquette

#include "sharing_test.moc"
