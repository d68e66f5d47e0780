#pragma once

#include "core/base/solver.h"
#include "core/pipeline/workspace.h"

namespace maquette {

class JobControl;
class Timeline;

/// The step that is about to be taken.
struct StepPlace {
    std::string stage;
    int index = 0;  ///< Among the stage's steps.
    int photo = -1, otherPhoto = -1;
};

/// How to run a project. The functions are called on the job's thread.
struct RunRequest {
    /// The last stage to run; empty for all.
    std::string until;
    /// Takes the stage `until` through every step again even if it is done, to be watched. A finished
    /// result stays as it is.
    bool replay = false;
    /// Pauses the job before this step of the stage `until`: with `replay`, that rewinds the real solver.
    int pauseAtStep = -1;
    /// Gets the steps as they happen.
    std::shared_ptr<Timeline> timeline;
    /// Saves the timeline's snapshots too, not only its numbers.
    bool record = false;
    /// Without it a run is unwatched, or has every snapshot if it records or replays.
    std::function<Watch(const StepPlace&)> watch;
    /// Called when a stage has finished or was found in the cache.
    std::function<void(const Workspace&, const StageStatus&)> onStage;
};

/// Computes the stages that are not done, and returns once their results are on disk.
Workspace runProject(const Project& project, const std::shared_ptr<ResultStore>& store,
                     const RunRequest& request, JobControl& control);

/// Puts the steps that were saved with the workspace's finished stages into the timeline.
void loadTimeline(const Workspace& workspace, Timeline& timeline);

/// For `RunRequest::watch`: a snapshot now and then, and full speed in between.
[[nodiscard]] std::function<Watch(const StepPlace&)> glimpses(double intervalSeconds);

}  // namespace maquette
