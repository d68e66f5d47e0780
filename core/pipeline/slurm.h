#pragma once

#include "core/pipeline/workspace.h"

// A run as a chain of Slurm jobs. Their logs and a list of them are kept in the project's folder "slurm".
namespace maquette {

struct SlurmJob {
    long id = 0;
    std::string stage;  ///< The last that it computes.
    int tasks = 1;
    std::string state = "pending";  ///< Or "running", or "ended" once Slurm no longer lists it.
};

struct SlurmRequest {
    int shardCount = 1;
    std::vector<std::string> targets;  ///< None for all stages.
    /// Runs the project; each task adds its --until and --shard.
    std::vector<std::string> command;
    std::vector<std::string> sbatchOptions;
};

/// Submits a job array for each round of a stage that has units, and single jobs for the others; each waits
/// for the one before. Throws `no_slurm` or `slurm_refused`, and then leaves no job behind.
std::vector<SlurmJob> submitToSlurm(const Workspace& workspace, const SlurmRequest& request);

/// The jobs of the last submission, as they stand now.
[[nodiscard]] std::vector<SlurmJob> slurmJobs(const Project& project);

}  // namespace maquette
