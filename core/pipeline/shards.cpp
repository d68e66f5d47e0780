#include "core/pipeline/shards.h"

#include "core/pipeline/stage.h"
#include "core/pipeline/timeline.h"

namespace maquette {

Workspace runShard(const Project& project, const std::shared_ptr<ResultStore>& store,
                   const RunRequest& request, Shard shard, JobControl& control) {
    Workspace workspace(project, store);
    const int last =
        request.until.empty() ? int(workspace.stages().size()) - 1 : stageIndex(project.kind, request.until);
    bool leads = shard.index == 0;
    for (int index = 0; index <= last; ++index) {
        if (workspace.stages()[index].manifest || workspace.stages()[index].state == StageState::Skipped)
            continue;
        const RunRequest one{.until = workspace.stages()[index].stage->name,
                             .timeline = std::make_shared<Timeline>()};
        if (shardRounds(workspace, one.until) > 0) {
            StageContext context(workspace, index, one, control, {});
            leads = workspace.stages()[index].stage->share(context, shard);
        }
        if (!leads) break;
        workspace = runProject(project, store, one, control);
        if (request.onStage) request.onStage(workspace, workspace.stages()[index]);
    }
    return workspace;
}

int shardRounds(const Workspace& workspace, const std::string& stageName) {
    const Stage& stage = *workspace.stage(stageName).stage;
    // A branch counts the stage's steps from its start, which only one process can do.
    const bool isShared = stage.share != nullptr && workspace.project().branchOf(stageName) == nullptr;
    return isShared ? stage.rounds(workspace) : 0;
}

bool isStored(const StageContext& context, const Key& key) {
    return !context.workspace().store().checksumOf(key.name()).empty();
}

}  // namespace maquette
