#include "tests/cli/slurm_cluster.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <pwd.h>
#include <unistd.h>

#include <QSysInfo>
#include <QTest>
#include <QUuid>

#include "core/io/file.h"

namespace maquette::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfiguration = R"(ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controllerPort}
SlurmdPort={nodePort}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
KillWait=0
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
)";

int freePort() {
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    const bool found = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
    close(probe);
    return found ? ntohs(address.sin_port) : 0;
}

}  // namespace

bool SlurmCluster::isInstalled() {
    return fs::exists("/usr/sbin/slurmctld") && fs::exists("/usr/sbin/slurmd") &&
           fs::exists("/usr/sbin/munged");
}

SlurmCluster::SlurmCluster(const fs::path& folder) {
    using fmt::arg;
    const QString base = folder.c_str();
    writeFile(folder / "munge.key", QUuid::createUuid().toString().toStdString());
    fs::permissions(folder / "munge.key", fs::perms::owner_read);
    writeFile(folder / "slurm.conf",
              fmt::format(fmt::runtime(kConfiguration), arg("folder", folder.string()),
                          arg("host", QSysInfo::machineHostName().section('.', 0, 0).toStdString()),
                          arg("user", getpwuid(getuid())->pw_name), arg("controllerPort", freePort()),
                          arg("nodePort", freePort())));
    qputenv("SLURM_CONF", (base + "/slurm.conf").toLocal8Bit());
    for (QProcess* daemon : {&munge_, &controller_, &node_}) {
        daemon->setProcessChannelMode(QProcess::MergedChannels);
        daemon->setStandardOutputFile(base + "/daemons.log", QIODevice::Append);
    }
    munge_.start(
        "/usr/sbin/munged",
        {"--foreground", "--force", "--key-file=" + base + "/munge.key", "--socket=" + base + "/munge.socket",
         "--pid-file=" + base + "/munge.pid", "--seed-file=" + base + "/munge.seed"});
    if (!QTest::qWaitFor([&] { return fs::exists(folder / "munge.socket"); }, 30'000)) return;
    controller_.start("/usr/sbin/slurmctld", {"-D"});
    node_.start("/usr/sbin/slurmd", {"-D", "-N", "node"});
}

SlurmCluster::~SlurmCluster() {
    ask({"scancel", "--partition=all"});
    for (QProcess* daemon : {&node_, &controller_, &munge_}) {
        daemon->terminate();
        daemon->waitForFinished();
    }
    qunsetenv("SLURM_CONF");
}

QString SlurmCluster::ask(QStringList command) const {
    QProcess process;
    const QString program = command.takeFirst();
    process.start(program, command);
    process.waitForFinished();
    return QString(process.readAllStandardOutput()).trimmed();
}

bool SlurmCluster::requeueRunningTask() const {
    const QString task = ask({"squeue", "--noheader", "--states=running", "--format=%i"}).section('\n', 0, 0);
    return !task.isEmpty() && QProcess::execute("scontrol", {"requeue", task}) == 0;
}

int SlurmCluster::releaseRequeuedTasks() const {
    QTest::qWait(300);
    const QStringList tasks = ask({"squeue", "--noheader", "--format=%i %r"}).split('\n', Qt::SkipEmptyParts);
    for (const QString& task : tasks)
        if (task.endsWith("BeginTime"))
            ask({"scontrol", "update", "JobId=" + task.section(' ', 0, 0), "StartTime=now"});
    return int(tasks.size());
}

}  // namespace maquette::test
