#include "core/base/platform/memory.h"
#include "tests/machines/mock_machine.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;

class SlurmTest : public QObject {
    Q_OBJECT

    test::MockMachine machine_;

    /// It numbers the jobs from 1, and keeps a line for each.
    void installSbatch(const std::string& afterId = "") {
        machine_.install("sbatch", "echo \"$*\" >>calls; echo \"$(wc -l <calls)" + afterId + '"');
    }
    test::Outcome submit(const QString& options) { return machine_.run("run p --until matches " + options); }
    QStringList linesOf(const char* file) {
        return QString::fromStdString(readFile(machine_ / file)).split('\n', Qt::SkipEmptyParts);
    }
    QString states() { return machine_.run("status p").column("slurm", "state").join(' '); }

private slots:
    void initTestCase() {
        QCOMPARE(machine_.run("demo demo --count 2 --width 64 --backend cpu").status, 0);
        QCOMPARE(machine_.run("new p demo/images").status, 0);
    }

    void init() {
        for (const char* left : {"calls", "p/slurm", "bin"}) fs::remove_all(machine_ / left);
        installSbatch();
        machine_.install("squeue", "");
    }

    void tasksAreGivenWhatTheyAreToldToUse() {
        const test::Outcome submitted = submit("--slurm 4 --threads 16 --memory 1.5G --device 1 -- --time=9");
        QCOMPARE(submitted.column("slurm", "tasks").join(' '), "4 4 1");
        QVERIFY(!submitted.messages.contains("one core"));
        const QStringList calls = linesOf("calls");
        QCOMPARE(calls.filter("--cpus-per-task=16 --mem=1536M --time=9").size(), 3);
        QCOMPARE(calls.filter("--device 1 --threads 16 --memory 1.5G").size(), 3);
        QCOMPARE(calls.filter("--open-mode=append").size(), 3);
        QCOMPARE(calls.filter("--array=1-4"), calls.mid(0, 2));
        QVERIFY(!calls[2].contains("--array") && calls[2].contains("-%j.log"));
    }

    void theUsersOwnWayOfAskingIsLeftAlone() {
        QCOMPARE(submit("--slurm 1 --threads 4 --memory 8G -- --cpus-per-gpu=4 --mem-per-cpu=2G").status, 0);
        QVERIFY(!linesOf("calls")[0].contains("--cpus-per-task") && !linesOf("calls")[0].contains("--mem="));
        QVERIFY(!submit("--slurm 1 -- -c8").messages.contains("one core"));
        QVERIFY(submit("--slurm 1").messages.contains("one core"));
    }

    void jobsHaveEndedOnlyIfSlurmSaysSo() {
        QCOMPARE(submit("--slurm 2").status, 0);
        QCOMPARE(states(), "ended ended ended");
        machine_.install("squeue", "echo '2 PENDING\n2 RUNNING\n3 PENDING'");
        QCOMPARE(states(), "ended running pending");
        machine_.install("squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1");
        QCOMPARE(states(), "ended ended ended");
        machine_.install("squeue", "echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1");
        QCOMPARE(states(), "unknown unknown unknown");
        QVERIFY(machine_.run("status p").json["slurm_error"].toString().contains("Socket timed out"));
        fs::remove(machine_ / "bin/squeue");
        QCOMPARE(states(), "unknown unknown unknown");
    }

    void aSecondChainWaitsForTheFirstToEnd() {
        QCOMPARE(submit("--slurm 2").status, 0);
        machine_.install("squeue", "echo '2 RUNNING\n3 PENDING'");
        const test::Outcome second = submit("--slurm 2");
        QCOMPARE(second.errorCode(), "busy");
        QVERIFY(second.messages.contains("scancel 2,3"));
        machine_.install("squeue", "exit 1");
        QCOMPARE(submit("--slurm 2").errorCode(), "busy");
        QCOMPARE(linesOf("calls").size(), 3);
        machine_.install("squeue", "");
        QCOMPARE(submit("--slurm 2").column("slurm", "job").join(' '), "4 5 6");
    }

    void jobsAreFollowedToAnotherCluster() {
        installSbatch(";east");
        QCOMPARE(submit("--slurm 2 -- --clusters=east,west").status, 0);
        QVERIFY(linesOf("calls")[1].contains("--dependency=afterany:1 --clusters=east "));
        machine_.install("squeue", "case $* in *--clusters=east*) echo 'CLUSTER: east\n1 RUNNING' ;; esac");
        QCOMPARE(states(), "running ended ended");
    }

    void aRefusedArrayNamesItsLimitAndLeavesNoJob() {
        machine_.install("sbatch",
                         "if [ ! -e calls ]; then echo '7;east' | tee calls; exit; fi\n"
                         "echo 'sbatch: error: Invalid job array specification' >&2; exit 1");
        machine_.install("scancel", "echo \"$*\" >calls");
        const test::Outcome refused = submit("--slurm 2000");
        QCOMPARE(refused.errorCode(), "slurm_refused");
        QVERIFY(refused.messages.contains("MaxArraySize"));
        QCOMPARE(linesOf("calls"), QStringList{"--clusters=east 7"});
    }

    void theLeastLimitOnMemoryCounts() {
        for (const char* name : {"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"}) qunsetenv(name);
        const auto put = [&](const char* file, const char* text) {
            writeFile(machine_ / "root" / file, text);
        };
        const auto gigabytes = [&] { return int(freeMemoryBytes(machine_ / "root") >> 30); };
        put("proc/meminfo", "MemTotal: 600000000 kB\nMemAvailable: 536870912 kB\n");
        put("proc/self/cgroup", "7:cpu,cpuacct:/other\n5:memory:/slurm/job_1/step_0\n0::/user/shell\n");
        put("sys/fs/cgroup/memory/slurm/job_1/step_0/memory.limit_in_bytes", "9223372036854771712\n");
        put("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
        put("sys/fs/cgroup/user/shell/memory.max", "max\n");
        QCOMPARE(gigabytes(), 512);
        put("sys/fs/cgroup/user/memory.max", "68719476736\n");
        QCOMPARE(gigabytes(), 64);
        put("sys/fs/cgroup/memory/memory.limit_in_bytes", "34359738368\n");  // As a container sees its own.
        QCOMPARE(gigabytes(), 32);
        put("sys/fs/cgroup/memory/slurm/job_1/memory.limit_in_bytes", "17179869184\n");
        QCOMPARE(gigabytes(), 16);
        qputenv("SLURM_MEM_PER_NODE", "0");
        QCOMPARE(gigabytes(), 16);
        qputenv("SLURM_MEM_PER_NODE", "8192");
        QCOMPARE(gigabytes(), 8);
        qunsetenv("SLURM_MEM_PER_NODE");
        qputenv("SLURM_MEM_PER_CPU", "1024");
        qputenv("SLURM_CPUS_ON_NODE", "4");
        QCOMPARE(gigabytes(), 4);
        qunsetenv("SLURM_MEM_PER_CPU");
    }
};
MAQUETTE_TEST(SlurmTest)

}  // namespace maquette

#include "slurm_test.moc"
