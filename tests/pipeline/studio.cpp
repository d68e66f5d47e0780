#include "tests/pipeline/studio.h"

#include "core/base/text.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/sample.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/sample_scans.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"

namespace maquette::test {

namespace fs = std::filesystem;

Studio::Studio() {
    static const Scratch rendered;
    if (JobControl control; !fs::exists(rendered / "scans")) {
        fs::rename(writeSample(rendered / "", {.photoCount = 4, .width = 208, .height = 156}, control),
                   rendered / "photos");
        writeSampleRecording(rendered / "recording", {.frameCount = 5, .width = 128}, control);
        writeSampleScans(rendered / "scans", {.scanCount = 3, .width = 96}, control);
    }
    fs::copy(rendered / "", *this / "", fs::copy_options::recursive);
}

Project Studio::project(const std::vector<std::string>& inputs, SettingValues settings) {
    std::vector<fs::path> paths;
    for (const std::string& input : inputs) paths.push_back(*this / input);
    settings.try_emplace("quality", "draft");
    settings.try_emplace("mesh.cell_size", "3");
    return createProject(
        recipeFor(*this / (std::to_string(++projects_) + ".maquette"), findInputs(paths), settings));
}

Workspace Studio::afresh(const Project& project, Backend& backend) {
    JobControl control;
    const auto store = std::make_shared<ResultStore>(*this / std::to_string(++projects_), backend);
    return runProject(look(project, backend).project(), store, {}, control);
}

Workspace look(Project project, Backend& backend) {
    refreshInputs(project);
    return {project, std::make_shared<ResultStore>(project.folder, backend)};
}

Workspace run(const Project& project, Backend& backend, const RunRequest& request) {
    JobControl control;
    return runProject(look(project, backend), request, control);
}

std::string computedIn(const Workspace& workspace) {
    std::vector<std::string> names;
    for (const StageStatus& status : workspace.everyStage())
        if (status.computedNow) names.push_back(status.name);
    return joined(names, " ");
}

std::string differences(const Workspace& a, const Workspace& b) {
    std::vector<std::string> names;
    for (const StageStatus& status : a.stages()) {
        const Manifest *first = status.manifest.get(), *second = b.stage(status.name).manifest.get();
        const bool isSame = first != nullptr && second != nullptr
                                ? first->digest == second->digest && first->warnings == second->warnings &&
                                      first->leftOut == second->leftOut
                                : first == second;
        if (!isSame) names.push_back(status.name);
    }
    return joined(names, " ");
}

}  // namespace maquette::test
