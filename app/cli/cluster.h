#pragma once

#include <optional>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/pipeline/run.h"

// The options --shard and --slurm of the command run.
namespace maquette::cli {

[[nodiscard]] std::vector<Parameter> clusterParameters();
/// Throws a usage error if they are malformed or do not go together.
void checkClusterOptions(const Arguments& arguments);
[[nodiscard]] std::optional<Shard> shardOf(const Arguments& arguments);
void submitRun(const Arguments& arguments, Console& console, const Project& project);

/// Adds the jobs of the project's last submission, if there was one, to the two forms of its status.
void addSlurmJobs(const Project& project, Json& json, std::string& text);

}  // namespace maquette::cli
