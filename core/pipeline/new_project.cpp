#include "core/pipeline/new_project.h"

#include <algorithm>

#include "core/pipeline/graph/settings.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

bool haveSameInputs(const std::vector<Input>& a, const std::vector<Input>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Input& x, const Input& y) { return x.path == y.path; });
}

}  // namespace

Project recipeFor(const std::filesystem::path& folder, std::vector<Input> inputs,
                  const SettingValues& settings) {
    Project project{.folder = folder};
    mergeInputs(project, std::move(inputs));
    project.settings = checkedSettings(project, settings);
    return project;
}

Project createOrReuse(const Project& recipe) {
    Project candidate = recipe;
    for (int number = 2; isProject(candidate.folder); ++number) {
        bool suits = false;
        Project old = updateProject(candidate.folder, [&](Project& project) {
            const std::vector<Input> inputs = withVideosAsFrames(recipe.inputs, project.folder);
            suits = project.edits.empty() || haveSameInputs(project.inputs, inputs);
            if (project.edits.empty()) project = {project.folder, inputs};
            if (!suits) return;
            for (const auto& [key, value] : recipe.settings) project.settings[key] = value;
        });
        if (suits) return old;
        candidate.folder.replace_filename(recipe.folder.stem().string() + '-' + std::to_string(number) +
                                          ".maquette");
    }
    return createProject(candidate);
}

}  // namespace maquette
