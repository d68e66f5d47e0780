#include "core/pipeline/skipping.h"

#include "core/pipeline/stages.h"
#include "core/project/supplied.h"
#include "core/refine/options.h"

namespace maquette {

bool isSkipped(const Project& project, const std::string& stageName) {
    if (stageName == "refine") return !optionsFrom<RefineOptions>(project.settings).enabled;
    const Input* const model = suppliedInput(project, "cameras");
    if (model == nullptr) return false;
    const bool hasMesh = suppliedInput(project, "mesh") != nullptr;
    // Depth maps start from tie points, so a model without any still needs matches.
    if (stageName == "features" || stageName == "matches") return hasMesh || !lacksPoints(*model);
    return hasMesh && (stageName == "depth" || stageName == "cloud");
}

const char* standInFor(const std::string& stageName) {
    return stageName == "refine" ? "mesh" : nullptr;
}

const StageStatus* stageBefore(const std::vector<StageStatus>& stages, std::size_t index) {
    while (index > 0)
        if (stages[--index].state != StageState::Skipped) return &stages[index];
    return nullptr;
}

}  // namespace maquette
