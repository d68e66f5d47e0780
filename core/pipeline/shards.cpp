#include "core/pipeline/shards.h"

#include "core/matching/match_solver.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/timeline.h"
#include "core/stereo/patch_match.h"

namespace maquette {
namespace {

struct Sharing {
    bool (*share)(StageContext&, Shard) = nullptr;
    int rounds = 0;
};

Sharing sharingOf(const Workspace& workspace, const std::string& stageName) {
    // A branch counts the stage's steps from its start, which only one process can do.
    if (workspace.project().branchOf(stageName) != nullptr) return {};
    if (stageName == "features") return {shareFeatures, 1};
    if (stageName == "depth") return {shareDepth, kMatchingPasses + 1};
    if (stageName != "matches") return {};
    MatchOptions options;
    assign(options.settings(), workspace.project().settings);
    return {shareMatches, MatchSolver::mostRounds(workspace.photos().size(), options)};
}

}  // namespace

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
        if (const Sharing sharing = sharingOf(workspace, one.until); sharing.share != nullptr) {
            StageContext context(workspace, index, one, control, {});
            leads = sharing.share(context, shard);
        }
        if (!leads) break;
        workspace = runProject(project, store, one, control);
        if (request.onStage) request.onStage(workspace, workspace.stages()[index]);
    }
    return workspace;
}

int shardRounds(const Workspace& workspace, const std::string& stageName) {
    return sharingOf(workspace, stageName).rounds;
}

bool isStored(const StageContext& context, const Key& key) {
    return !context.workspace().store().checksumOf(key.name()).empty();
}

}  // namespace maquette
