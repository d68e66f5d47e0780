#include <list>

#include "core/io/file.h"
#include "tests/cli/program.h"
#include "tests/cli/slurm_cluster.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {

class ShardsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    test::Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }
    void makeProject(const QString& name) {
        QCOMPARE(run("new " + name + " demo/images --set quality=draft --set matches.pairs=screened").status,
                 0);
    }
    QString stateOf(const QString& project, int stage) {
        return run("status " + project).column("stages", "state")[stage];
    }
    void compareWithPlainRun(const QString& project) {
        const test::Outcome exported = run("export " + project + " --mesh other.ply");
        QVERIFY2(exported.status == 0, qPrintable(exported.messages));
        QVERIFY(readFile(scratch_ / "other.ply") == readFile(scratch_ / "plain.ply"));
    }

private slots:
    void initTestCase() {
        QCOMPARE(run("demo demo --count 5 --width 320").status, 0);
        writeFile(scratch_ / "demo/images/empty.jpg", "");
        makeProject("plain");
        QCOMPARE(run("reconstruct demo/images --project plain --until mesh -o plain.ply").status, 0);
    }

    void aStageIsDoneAfterItsLastShard() {
        makeProject("turns");
        QCOMPARE(run("run turns --until features --shard 2/2").status, 0);
        QCOMPARE(stateOf("turns", 0), "pending");
        QCOMPARE(run("run turns --until features --shard 1/2").column("warnings", "code"),
                 QStringList{"unreadable"});
        QCOMPARE(run("status turns").column("stages", "state").mid(0, 2), (QStringList{"done", "pending"}));
    }

    void roundsOfShardsGiveTheBytesOfAPlainRun() {
        makeProject("rounds");
        for (int round = 0; stateOf("rounds", 6) != "done"; ++round) {
            QVERIFY(round < 12);
            std::list<test::Program> shards;
            for (const char* shard : {"1/3", "2/3", "3/3"})
                shards.emplace_back(scratch_ / "",
                                    QStringList{"run", "rounds", "--until", "mesh", "--shard", shard});
            for (test::Program& shard : shards) QCOMPARE(shard.finish().status, 0);
        }
        compareWithPlainRun("rounds");
    }

    void aShardVerifiesOnlyWhatItReads() {
        const auto damage = [&](const std::string& stage) {
            for (const auto& file : std::filesystem::directory_iterator(scratch_ / "hurt/results")) {
                if (!file.path().filename().string().starts_with(stage) || file.path().has_extension())
                    continue;
                std::string bytes = readFile(file);
                bytes.back() ^= 1;
                writeFile(file, bytes);
            }
        };
        const auto isCached = [](const test::Outcome& outcome, int stage) {
            return outcome.json["stages"][stage]["cached"].toBool();
        };
        makeProject("hurt");
        QCOMPARE(run("run hurt --until cameras").status, 0);
        damage("features");
        damage("cameras");
        // Depth maps need the cameras, and solving those again needs the features.
        QCOMPARE(run("run hurt --until depth --shard 1/1").status, 0);
        damage("features");
        QVERIFY(isCached(run("run hurt --until cloud --shard 1/1"), 0));
        QVERIFY(!isCached(run("run hurt --until mesh"), 0));
        compareWithPlainRun("hurt");
    }

    void malformedOptionsAreRefused() {
        for (const QString options :
             {"--shard 0/2", "--shard 3/2", "--shard 2", "--shard 1/2 --slurm 2", "extra"})
            QCOMPARE(run("run plain " + options).errorCode(), "usage");
    }

    void slurmGivesThemTooWhenATaskIsKilledAndRequeued() {
        if (!test::SlurmCluster::isInstalled()) QSKIP("Slurm is not installed");
        const test::SlurmCluster cluster(scratch_ / "cluster");
        QTRY_COMPARE_WITH_TIMEOUT(cluster.ask({"sinfo", "--noheader", "--format=%T"}), "idle", 60'000);
        const QString project = "it's$(%j)";
        makeProject(project);
        const auto submit = [&](const QString& option) {
            test::Program program(scratch_ / "", {"run", project, "--json", "--until", "mesh", "--threads",
                                                  "1", "--slurm", "2", "--", option});
            return program.finish();
        };
        QCOMPARE(submit("--partition=none").errorCode(), "slurm_refused");
        const test::Outcome submitted = submit("--comment=two words");
        QCOMPARE(submitted.status, 0);
        QCOMPARE(submitted.column("slurm", "stage").count("depth"), 4);

        QVERIFY(QTest::qWaitFor([&] { return cluster.requeueRunningTask(); }, 120'000));
        QVERIFY(QTest::qWaitFor([&] { return cluster.releaseRequeuedTasks() == 0; }, 600'000));
        QCOMPARE(run("status " + project).column("slurm", "state").count("ended"),
                 submitted.column("slurm", "job").size());
        compareWithPlainRun(project);
    }
};
MAQUETTE_TEST(ShardsTest)

}  // namespace maquette

#include "shards_test.moc"
