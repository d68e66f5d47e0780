#pragma once

#include <QProcess>
#include <filesystem>

namespace maquette::test {

/// A Slurm of one node on the loopback address, with its own key and state in `folder`. While it lives,
/// Slurm's commands in child processes talk to it and to no other.
class SlurmCluster {
public:
    [[nodiscard]] static bool isInstalled();
    explicit SlurmCluster(const std::filesystem::path& folder);
    ~SlurmCluster();

    /// Runs a command and returns its output, trimmed.
    QString ask(QStringList command) const;
    /// Kills a task and puts it back in the queue. False if none is running.
    [[nodiscard]] bool requeueRunningTask() const;
    /// Cuts short the two minutes that Slurm makes a requeued task wait. Returns how many tasks are left.
    [[nodiscard]] int releaseRequeuedTasks() const;

private:
    QProcess munge_, controller_, node_;
};

}  // namespace maquette::test
