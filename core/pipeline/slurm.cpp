#include "core/pipeline/slurm.h"

#include <fmt/core.h>

#include <sstream>

#include "core/base/platform/child_process.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/run.h"
#include "core/project/lease.h"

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

fs::path listOf(const Project& project) {
    return folderOf(project) / "jobs.txt";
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

/// Slurm refuses a job that asks for the same thing in two ways, so the user's own way is left alone.
std::vector<std::string> reservations(const SlurmRequest& request) {
    const auto isGiven = [&](std::string_view start) {
        return std::ranges::any_of(request.sbatchOptions,
                                   [&](const std::string& option) { return option.starts_with(start); });
    };
    std::vector<std::string> words;
    if (request.cores > 0 && !isGiven("--cpus-per-"))
        words.push_back(fmt::format("--cpus-per-task={}", request.cores));
    if (request.memoryBytes > 0 && !isGiven("--mem-per-"))
        words.push_back(fmt::format("--mem={}M", ceilDiv(request.memoryBytes, std::size_t{1} << 20)));
    return words;
}

std::vector<std::string> sbatchCommand(const fs::path& folder, const SlurmRequest& request,
                                       const SlurmJob& job, const SlurmJob& before, bool isLast) {
    const bool isArray = job.tasks > 1;  // Some sites have turned arrays off.
    std::vector<std::string> words{
        "sbatch", "--requeue",
        "--open-mode=append",  // Else a requeued task wipes the log that says why it died.
        "--job-name=maquette-" + job.stage,
        "--output=" + patternFor(folder / job.stage) + (isArray ? "-%A-%a.log" : "-%j.log")};
    const auto add = [&](const std::vector<std::string>& more) {
        words.insert(words.end(), more.begin(), more.end());
    };
    add(reservations(request));
    add(request.sbatchOptions);
    // A task that was killed may count as failed, though later rounds make up for it.
    if (before.id > 0) add({fmt::format("--dependency=afterany:{}", before.id)});
    // Slurm may choose among several clusters, but a job can only wait for one of its own.
    if (!before.cluster.empty()) add({"--clusters=" + before.cluster});
    if (isArray) add({fmt::format("--array=1-{}", job.tasks)});
    add({"--parsable", folder / "task.sh", std::to_string(job.tasks)});
    add(request.command);
    // As a shard, it leaves to the last job the results that it does not read.
    if (job.tasks == 1 && !isLast) add({"--shard", "1/1"});
    add({"--until", job.stage});
    return words;
}

/// From "ID" or "ID;CLUSTER".
void readId(const std::string& word, SlurmJob& job) {
    job.id = std::atol(word.c_str());
    const std::size_t semicolon = word.find(';');
    job.cluster = semicolon == std::string::npos ? "" : trimmed(std::string_view(word).substr(semicolon + 1));
}

void submit(const std::vector<std::string>& command, SlurmJob& job) {
    ChildProcess sbatch(command);
    if (!sbatch.started())
        throw Error({.code = "no_slurm",
                     .subject = "sbatch",
                     .cause = "the program is not installed",
                     .remedy = "Run this on a cluster's login node, or leave --slurm out."});
    readId(sbatch.readAll(), job);
    if (sbatch.succeeded() && job.id > 0) return;
    const std::string message = sbatch.firstMessage();
    throw Error({.code = "slurm_refused",
                 .subject = "sbatch",
                 .cause = "it did not take the job (" + message + ")",
                 .remedy = message.find("job array") != std::string::npos
                               ? "Give --slurm a number below MaxArraySize in \"scontrol show config\", or 1."
                               : "Check --threads, --memory and the options after \"--\".",
                 .fault = Fault::Job});
}

/// A command of Slurm's that names the jobs, which are all of one cluster. Empty if none has been submitted.
std::vector<std::string> commandOn(const std::vector<SlurmJob>& jobs, std::vector<std::string> words,
                                   const std::string& beforeIds = "") {
    std::vector<std::string> ids;
    for (const SlurmJob& job : jobs)
        if (job.id > 0) ids.push_back(std::to_string(job.id));
    if (ids.empty()) return {};
    if (!jobs[0].cluster.empty()) words.push_back("--clusters=" + jobs[0].cluster);
    words.push_back(beforeIds + joined(ids, ","));
    return words;
}

/// A second chain would compute the same beside the first, and hide it from `status`.
void requireEnded(const Project& project) {
    SlurmQueue queue = slurmJobs(project);
    std::erase_if(queue.jobs, [](const SlurmJob& job) { return job.state == "ended"; });
    if (queue.jobs.empty()) return;
    throw Error({.code = "busy",
                 .subject = project.folder.string(),
                 .cause = queue.failure.empty()
                              ? "the jobs of its last submission have not ended"
                              : "the jobs of its last submission may not have ended: " + queue.failure,
                 .remedy = queue.failure.empty()
                               ? "Wait for them, or run: " + joined(commandOn(queue.jobs, {"scancel"}), " ")
                               : "Try again on the cluster's login node. If they have ended, delete " +
                                     listOf(project).string() + '.',
                 .fault = Fault::Job});
}

}  // namespace

std::vector<SlurmJob> submitToSlurm(const Workspace& workspace, const SlurmRequest& request) {
    const Project& project = workspace.project();
    std::vector<SlurmJob> jobs = planJobs(workspace, request);
    if (jobs.empty()) return jobs;
    const Lease turn(project.folder, Lease::Purpose::Edit);  // Of two submissions at once, one is refused.
    const fs::path folder = folderOf(project);
    if (fs::is_symlink(folder)) fs::remove(folder);  // It could lead out of the project.
    requireEnded(project);
    writeFile(folder / "task.sh", kTaskScript);
    try {
        std::string list;
        SlurmJob before;
        for (SlurmJob& job : jobs) {
            submit(sbatchCommand(folder, request, job, before, &job == &jobs.back()), job);
            list += fmt::format("{}{} {} {}\n", job.id, job.cluster.empty() ? "" : ';' + job.cluster,
                                job.stage, job.tasks);
            before = job;
        }
        writeFile(listOf(project), list);
    } catch (const Error&) {
        if (const std::vector<std::string> cancel = commandOn(jobs, {"scancel"}); !cancel.empty())
            static_cast<void>(ChildProcess(cancel).succeeded());
        throw;
    }
    return jobs;
}

SlurmQueue slurmJobs(const Project& project) {
    if (std::error_code ignored; !fs::is_regular_file(listOf(project), ignored)) return {};
    SlurmQueue queue;
    std::istringstream list(readFile(listOf(project), kLongestList));
    std::string word;
    for (SlurmJob job{.state = "ended"}; list >> word >> job.stage >> job.tasks;) {
        readId(word, job);
        if (job.id > 0) queue.jobs.push_back(job);
    }
    if (queue.jobs.empty()) return {};

    ChildProcess squeue(commandOn(queue.jobs, {"squeue", "--noheader", "--format=%F %T"}, "--jobs="));
    if (!squeue.started()) queue.failure = "squeue is not installed";
    std::istringstream lines(squeue.started() ? squeue.readAll() : "");
    // Asked about a single job that it has forgotten, squeue fails too.
    if (squeue.started() && !squeue.succeeded() &&
        squeue.firstMessage().find("Invalid job id") == std::string::npos)
        queue.failure = "squeue failed (" + squeue.firstMessage() + ")";
    for (std::string line; std::getline(lines, line);)  // One of them may name the cluster.
        for (SlurmJob& job : queue.jobs)
            if (job.id == std::atol(line.c_str()) && job.state != "running")
                job.state = trimmed(line).ends_with(" PENDING") ? "pending" : "running";
    if (!queue.failure.empty())
        for (SlurmJob& job : queue.jobs) job.state = "unknown";
    return queue;
}

}  // namespace maquette
