#pragma once

#include "core/base/memory_budget.h"
#include "core/base/solver.h"
#include "core/pipeline/workspace.h"

namespace maquette {

class JobControl;
class Timeline;
struct StageSteps;

/// The step that is about to be taken.
struct StepPlace {
    std::string stage;
    int index = 0;  ///< Among the stage's steps.
    int photo = -1, otherPhoto = -1;
};

/// One of several processes that share a run, and nothing but the project's folder. None ever waits for
/// another.
struct Shard {
    int index = 0;  ///< From 0.
    int count = 1;
};

/// How to run a project. The functions are called on the job's thread.
struct RunRequest {
    /// The stages that are wanted; none for a plain run.
    std::vector<std::string> targets;
    /// Takes the targets through every step again even if they are done, to be watched. A finished result
    /// stays as it is.
    bool replay = false;
    /// Pauses the job before this step of a target: with `replay`, that rewinds the real solver.
    int pauseAtStep = -1;
    /// Gets the steps as they happen.
    std::shared_ptr<Timeline> timeline;
    /// Saves the timeline's snapshots too, not only its numbers.
    bool record = false;
    /// Without it a run is unwatched, or has every snapshot if it records or replays.
    std::function<Watch(const StepPlace&)> watch;
    /// Called when a stage has finished or was found in the cache.
    std::function<void(const Workspace&, const StageStatus&)> onStage;
    /// A shard computes its units whose inputs exist, and finishes each stage whose units are then all
    /// stored. A stage without units is computed by the first shard, or by the one that finished the stage
    /// before.
    Shard shard;
    /// Its host part also bounds the decoded photos that are kept from stage to stage.
    MemoryBudget budget;

    [[nodiscard]] bool names(const Node& node) const {
        return std::ranges::count(targets, node.name) + std::ranges::count(targets, node.stage.name) > 0;
    }
};

/// Computes what the targets need and is not up to date, and returns once their results are on disk.
Workspace runProject(const Project& project, const std::shared_ptr<ResultStore>& store,
                     const RunRequest& request, JobControl& control);
Workspace runProject(Workspace workspace, const RunRequest& request, JobControl& control);
/// For one of many processes that take a run on in turn or together. It verifies only the results that it
/// reads, as it reads them, and all only if one is damaged. The plain run that ends them verifies the rest.
Workspace runShard(const Project& project, const std::shared_ptr<ResultStore>& store,
                   const RunRequest& request, JobControl& control);

/// The most rounds of shards that the stage can take; 0 if it cannot be shared.
[[nodiscard]] int shardRounds(const Workspace& workspace, int stage);

/// The steps that were saved with a finished stage, or null.
[[nodiscard]] std::shared_ptr<const StageSteps> savedSteps(const Workspace& workspace,
                                                           const StageStatus& status);

/// For `RunRequest::watch`: a snapshot now and then, and full speed in between.
[[nodiscard]] std::function<Watch(const StepPlace&)> glimpses(double intervalSeconds);

}  // namespace maquette
