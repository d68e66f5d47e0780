#include "app/cli/cluster.h"

#include <fmt/core.h>

#include <climits>
#include <nlohmann/json.hpp>

#include "app/cli/status.h"
#include "core/base/platform/process.h"
#include "core/base/text.h"
#include "core/pipeline/slurm.h"

namespace maquette::cli {
namespace {

constexpr const char* kSbatchOptions = "SBATCH_OPTION";
constexpr int kMostShards = 10'000;

void describeJobs(const std::vector<SlurmJob>& jobs, Json& json, std::string& text) {
    if (jobs.empty()) return;
    text += "\nSlurm jobs:\n";
    for (const SlurmJob& job : jobs) {
        text +=
            fmt::format("  {:<9} {:<9} {:<8} {}\n", job.id, job.stage, job.state, counted(job.tasks, "task"));
        json["slurm"].push_back(
            {{"job", job.id}, {"stage", job.stage}, {"state", job.state}, {"tasks", job.tasks}});
        for (Json& stage : json["stages"])
            if (stage["name"] == job.stage && stage["state"] != "done" && job.state == "running")
                stage["state"] = "running";
    }
}

}  // namespace

std::vector<Parameter> clusterParameters() {
    return {{.name = "--shard",
             .help = "Computes only the Ith of N shares of the work that is ready",
             .valueName = "I/N"},
            {.name = "--slurm", .help = "Submits the run to Slurm, in N shares", .valueName = "N"},
            {.name = kSbatchOptions,
             .help = "After \"--\": options for every Slurm job",
             .count = Parameter::Count::Many}};
}

void checkClusterOptions(const Arguments& arguments) {
    static_cast<void>(arguments.integer("--slurm", 1, 1, kMostShards));
    if (shardOf(arguments) && arguments.has("--slurm"))
        refuseUsage("--shard", "it does not go with --slurm, which makes the shards itself",
                    "Leave one of them out.");
    if (arguments.has(kSbatchOptions) && !arguments.has("--slurm"))
        refuseUsage(arguments.all(kSbatchOptions).front(),
                    "run takes one project, and further words only with --slurm",
                    "See \"maquette run --help\".");
}

std::optional<Shard> shardOf(const Arguments& arguments) {
    if (!arguments.has("--shard")) return std::nullopt;
    const std::string word = arguments.one("--shard");
    const std::size_t slash = word.find('/');
    if (slash == std::string::npos) refuseUsage("--shard", "it is not of the form I/N", "Give, say, 2/8.");
    const auto number = [](const std::string& text, int maximum) {
        return Arguments{{{"--shard", {text}}}}.integer("--shard", 1, 1, maximum);
    };
    const int count = number(word.substr(slash + 1), kMostShards);
    return Shard{number(word.substr(0, slash), count) - 1, count};
}

void submitRun(const Arguments& arguments, Console& console, const Project& project) {
    SlurmRequest request{.shardCount = arguments.integer("--slurm", 1, 1, kMostShards),
                         .targets = namedStages(arguments),
                         .command = {thisProgram(), "run", std::filesystem::absolute(project.folder)},
                         .cores = arguments.integer("--threads", 0, 0, INT_MAX),
                         .memoryBytes = arguments.bytes("--memory"),
                         .sbatchOptions = arguments.all(kSbatchOptions)};
    for (const char* option : {"--backend", "--device", "--threads", "--memory", "--gpu-memory"})
        if (arguments.has(option))
            request.command.insert(request.command.end(), {option, arguments.one(option)});
    const OpenProject open(project);
    const std::vector<SlurmJob> jobs = submitToSlurm(open.workspace(), request);
    const auto asksForCores = [](const std::string& option) {
        return option.starts_with("--cpus-per-") || option.starts_with("-c") ||
               option.starts_with("--exclusive");
    };
    if (!jobs.empty() && request.cores == 0 && std::ranges::none_of(request.sbatchOptions, asksForCores))
        console.say("Each task gets the site's default, which is often one core; --threads N reserves N.");
    Json json = statusJson(open.workspace(), arguments.one("--backend", "auto"));
    std::string text;
    describeJobs(jobs, json, text);
    console.say(jobs.empty()
                    ? "All stages are done already."
                    : "Submitted " + counted(jobs.size(), "job") + "; \"maquette status\" follows them.");
    console.result(json, text);
}

void addSlurmJobs(const Project& project, Json& json, std::string& text) {
    const SlurmQueue queue = slurmJobs(project);
    describeJobs(queue.jobs, json, text);
    if (queue.failure.empty()) return;
    text += "Their states are not known: " + queue.failure + ".\n";
    json["slurm_error"] = queue.failure;
}

}  // namespace maquette::cli
