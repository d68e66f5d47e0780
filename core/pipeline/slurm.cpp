#include "core/pipeline/slurm.h"

#include <fmt/core.h>

#include <sstream>

#include "core/base/platform/child_process.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/run.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestList = 1 << 16;

/// Names and paths reach it as arguments, never as its text.
constexpr const char* kTaskScript = R"(#!/bin/sh
shards=$1
shift
[ "$shards" -gt 1 ] || exec "$@"
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards"
)";

fs::path folderOf(const Project& project) {
    return fs::absolute(project.folder) / "slurm";
}

std::vector<SlurmJob> planJobs(const Workspace& workspace, const SlurmRequest& request) {
    std::vector<SlurmJob> jobs;
    const std::vector<int> order = workspace.graph().leadingTo(request.targets);
    for (const int index : order) {
        const StageStatus& status = workspace.everyStage()[index];
        if (isUpToDate(status) || status.state == StageState::Skipped) continue;
        const std::string& name = status.name;
        const int rounds = request.shardCount > 1 ? shardRounds(workspace, index) : 0;
        jobs.insert(jobs.end(), rounds, {.stage = name, .tasks = request.shardCount});
        // The last job is a plain run, which also makes up for anything that the shards have left.
        if (rounds > 0 && index < order.back()) continue;
        const auto isOnTheWay = [&](const SlurmJob& job) {
            return std::ranges::count(workspace.graph().leadingTo({name}),
                                      workspace.graph().indexOf(job.stage)) > 0;
        };
        if (!jobs.empty() && jobs.back().tasks == 1 && isOnTheWay(jobs.back())) jobs.pop_back();
        jobs.push_back({.stage = name});
    }
    return jobs;
}

/// Slurm reads "%" in a log's name as the start of a field.
std::string patternFor(const std::string& path) {
    std::string pattern;
    for (const char letter : path) pattern.append(letter == '%' ? 2 : 1, letter);
    return pattern;
}

long submit(const fs::path& folder, const SlurmRequest& request, const SlurmJob& job, long after,
            bool isLast) {
    std::vector<std::string> words{"sbatch", "--requeue",

                                   "--job-name=maquette-" + job.stage,
                                   "--output=" + patternFor(folder / job.stage) + "-%A-%a.log"};
    words.insert(words.end(), request.sbatchOptions.begin(), request.sbatchOptions.end());
    // A task that was killed may count as failed, though later rounds make up for it.
    if (after > 0) words.push_back(fmt::format("--dependency=afterany:{}", after));
    words.insert(words.end(), {"--parsable", fmt::format("--array=1-{}", job.tasks), folder / "task.sh",
                               std::to_string(job.tasks)});
    words.insert(words.end(), request.command.begin(), request.command.end());
    // As a shard, it leaves to the last job the results that it does not read.
    if (job.tasks == 1 && !isLast) words.insert(words.end(), {"--shard", "1/1"});
    words.insert(words.end(), {"--until", job.stage});

    ChildProcess sbatch(words);
    if (!sbatch.started())
        throw Error({.code = "no_slurm",
                     .subject = "sbatch",
                     .cause = "the program is not installed",
                     .remedy = "Run this on a cluster's login node, or leave --slurm out."});
    const long id = std::atol(sbatch.readAll().c_str());
    if (sbatch.succeeded() && id > 0) return id;
    throw Error({.code = "slurm_refused",
                 .subject = "sbatch",
                 .cause = "it did not take the job (" + sbatch.firstMessage() + ")",
                 .remedy = "Check the options after \"--\".",
                 .fault = Fault::Job});
}

std::string idsOf(const std::vector<SlurmJob>& jobs) {
    std::vector<std::string> ids;
    for (const SlurmJob& job : jobs)
        if (job.id > 0) ids.push_back(std::to_string(job.id));
    return joined(ids, ",");
}

}  // namespace

std::vector<SlurmJob> submitToSlurm(const Workspace& workspace, const SlurmRequest& request) {
    std::vector<SlurmJob> jobs = planJobs(workspace, request);
    const fs::path folder = folderOf(workspace.project());
    if (fs::is_symlink(folder)) fs::remove(folder);  // It could lead out of the project.
    writeFile(folder / "task.sh", kTaskScript);
    try {
        std::string list;
        long previous = 0;
        for (SlurmJob& job : jobs) {
            previous = job.id = submit(folder, request, job, previous, &job == &jobs.back());
            list += fmt::format("{} {} {}\n", job.id, job.stage, job.tasks);
        }
        writeFile(folder / "jobs.txt", list);
    } catch (const Error&) {
        if (!idsOf(jobs).empty()) static_cast<void>(ChildProcess({"scancel", idsOf(jobs)}).succeeded());
        throw;
    }
    return jobs;
}

std::vector<SlurmJob> slurmJobs(const Project& project) {
    const fs::path path = folderOf(project) / "jobs.txt";
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return {};
    std::vector<SlurmJob> jobs;
    std::istringstream list(readFile(path, kLongestList));
    for (SlurmJob job{.state = "ended"}; list >> job.id >> job.stage >> job.tasks;) jobs.push_back(job);
    if (idsOf(jobs).empty()) return {};

    ChildProcess squeue({"squeue", "--noheader", "--format=%F %T", "--jobs=" + idsOf(jobs)});
    std::istringstream queue(squeue.started() ? squeue.readAll() : "");
    long id = 0;
    for (std::string state; queue >> id >> state;)
        for (SlurmJob& job : jobs)
            if (job.id == id && job.state != "running")
                job.state = state == "PENDING" ? "pending" : "running";
    return jobs;
}

}  // namespace maquette
