#include "core/pipeline/exports/furthest.h"

#include "core/pipeline/stages/texture_stage.h"

namespace maquette {

const StageStatus* furthestMeshStage(const Workspace& workspace) {
    const StageStatus* furthest = nullptr;
    const std::vector<StageStatus>& stages = workspace.stages();
    for (std::size_t i = stageIndex(workspace.project().kind, "mesh"); i < stages.size(); ++i)
        if (stages[i].state == StageState::Done) furthest = &stages[i];
    return furthest;
}

TexturedMesh meshOf(const Workspace& workspace, const StageStatus& status) {
    const std::string& name = status.stage->name;
    if (name == "texture") return *workspace.result<TexturedMesh>(name);
    return {download(*workspace.result<DeviceMesh>(name))};
}

}  // namespace maquette
