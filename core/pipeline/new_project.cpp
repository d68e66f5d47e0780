#include "core/pipeline/new_project.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/io/video.h"
#include "core/pipeline/graph/settings.h"
#include "core/pipeline/kept_cameras.h"
#include "core/project/following.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// What a command names, as against what a project has.
class Given {
public:
    explicit Given(const std::vector<Input>& inputs) {
        for (const Input& input : inputs) {
            paths_.insert(input.path);
            folders_.insert(input.path.parent_path());
            contents_.insert({input.contents, input.hash});
            if (isVideo(input.path)) videos_.push_back(input);
        }
    }

    [[nodiscard]] bool names(const Input& input) const {
        return paths_.contains(input.path) ||
               ((contents_.contains(input.contents) || contents_.contains(input.hash)) && isMissing(input)) ||
               std::ranges::any_of(videos_, [&](const Input& video) { return isFrameOf(input, video); });
    }
    /// One that the user has added from elsewhere stays, so that a run says that it is missing.
    [[nodiscard]] bool hasLost(const Input& input, const InputEdits& edits) const {
        return (!edits.wasAdded(input.name) || folders_.contains(input.path.parent_path())) &&
               isMissing(input);
    }

private:
    std::set<fs::path> paths_, folders_;
    std::set<std::string> contents_;
    std::vector<Input> videos_;
};

/// It shares an input with the command, and has no other in use that the user did not add to it.
bool isOfSameCapture(const Project& project, const Given& given) {
    const InputEdits edits(project);
    const auto isNamed = [&](const Input& input) { return given.names(input); };
    return std::ranges::any_of(project.inputs, isNamed) &&
           std::ranges::all_of(project.inputs, [&](const Input& input) {
               return isNamed(input) || given.hasLost(input, edits) || edits.wasAdded(input.name) ||
                      edits.stateOf(input.name) != InputState::Enabled;
           });
}

/// The command's inputs get the names and the order that a new project would give them.
void takeIn(Project& project, const Project& recipe, const Given& given) {
    changeInputs(project, [&] {
        const InputEdits edits(project);
        std::vector<Input> others = std::exchange(project.inputs, {});
        std::erase_if(others,
                      [&](const Input& input) { return given.names(input) || given.hasLost(input, edits); });
        mergeInputs(project, withVideosAsFrames(recipe.inputs, project.folder));
        mergeInputs(project, others);
    });
    const InputEdits edits(project);
    Edit add{.kind = "add"};
    for (const Input& input : project.inputs)
        if (edits.isAddUndone(input.name) && given.names(input)) add.photos.push_back(input.name);
    if (!add.photos.empty()) project.apply(add);
    project.lapseSettings();
    project.setPassing(recipe.settings);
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
    const Given given(recipe.inputs);
    Project candidate = recipe;
    for (int number = 2;; ++number) {
        if (const std::optional<Project> made = createUnlessProject(candidate)) return *made;
        if (isOfSameCapture(loadProject(candidate.folder), given))
            return updateSteadily(candidate.folder, [&](Project& project, const Workspace&) {
                takeIn(project, recipe, given);
            });
        candidate.folder.replace_filename(recipe.folder.stem().string() + '-' + std::to_string(number) +
                                          ".maquette");
    }
}

std::optional<Project> createUnlessProject(const Project& recipe) {
    try {
        if (!isProject(recipe.folder)) return createProject(recipe);
    } catch (const Error& error) {
        if (error.info().code != "project_exists" || !isProject(recipe.folder)) throw;
    }
    return {};
}

}  // namespace maquette
