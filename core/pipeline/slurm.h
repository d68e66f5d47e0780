#pragma once

#include "core/pipeline/workspace.h"

// A run as a chain of Slurm jobs. Their logs and a list of them are kept in the project's folder "slurm".
namespace maquette {

struct SlurmJob {
    long id = 0;
    std::string stage;  ///< The last that it computes.
    int tasks = 1;
    /// Or "running", "ended" once Slurm no longer lists it, or "unknown" if Slurm could not be asked.
    std::string state = "pending";
    std::string cluster;  ///< Empty for the usual one.
};

struct SlurmQueue {
    std::vector<SlurmJob> jobs;
    std::string failure;  ///< Why their states are unknown, if they are.
};

struct SlurmRequest {
    int shardCount = 1;
    std::vector<std::string> targets;  ///< None for all stages.
    /// Runs the project; each task adds its --until and --shard.
    std::vector<std::string> command;
    /// What to reserve for each task; with 0 it gets the site's default.
    int cores = 0;
    std::size_t memoryBytes = 0;
    std::vector<std::string> sbatchOptions;  ///< They may overrule the two above.
};

/// Submits a job array for each round of a stage that has units, and single jobs for the others; each waits
/// for the one before. Throws `no_slurm`, `slurm_refused` or, while the last submission has not ended,
/// `busy`, and then leaves no new job behind.
std::vector<SlurmJob> submitToSlurm(const Workspace& workspace, const SlurmRequest& request);

/// The jobs of the last submission, as they stand now.
[[nodiscard]] SlurmQueue slurmJobs(const Project& project);

}  // namespace maquette
