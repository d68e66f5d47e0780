#include "core/project/relink.h"

#include <algorithm>
#include <utility>

#include "core/project/file_hash.h"
#include "core/project/following.h"
#include "core/project/input_contents.h"
#include "core/project/inputs.h"
#include "core/project/photo_search.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// The input as it would be at `path`, if its contents are the same there. Companions move along, but for
/// those in the project.
bool tryPlace(Input& input, const fs::path& path) {
    Input moved = input;
    moved.path = path;
    for (auto& [role, companion] : moved.companions)
        if (companion.parent_path().parent_path().filename() != kVideoFramesFolder)
            companion = (path.parent_path() / companion.lexically_relative(input.path.parent_path()))
                            .lexically_normal();
    moved.hash.clear();
    std::vector<Input> hashed{moved};
    refreshHashes(hashed);
    if (hashed.front().hash != input.hash) return false;
    input = hashed.front();
    return true;
}

using Files = std::vector<Input>;

/// When files are numbered anew, most take each other's names, and one gets a name that the project lacks.
std::vector<std::string> regainDisplaced(Project& project, const Files& files) {
    std::set<std::string> held;
    std::set<fs::path> known;
    for (const Input& input : project.inputs) {
        held.insert(input.contents);
        known.insert(input.path);
    }
    std::map<std::string, Input> displaced;
    std::set<fs::path> folders;
    for (const Input& input : project.inputs) {
        if (input.formerContents.empty() || held.contains(input.formerContents) || !input.companions.empty())
            continue;
        displaced[input.formerContents] = input;
        folders.insert(input.path.parent_path());
    }
    Files others, regained;
    std::ranges::copy_if(files, std::back_inserter(others), [&](const Input& file) {
        return folders.contains(file.path.parent_path()) && !known.contains(file.path);
    });
    refreshHashes(others);
    for (Input& file : others) {
        const auto old = displaced.extract(file.contents);
        if (!old) continue;
        file.name = fs::path(old.mapped().name).replace_filename(file.path.filename());
        file.kind = old.mapped().kind;
        file.capture = old.mapped().capture;
        regained.push_back(file);
    }
    return mergeInputs(project, regained);
}

std::vector<std::string> relinkMoved(Project& project, const Files& files) {
    std::map<fs::path, std::vector<fs::path>> byName;
    std::map<std::uintmax_t, std::vector<fs::path>> bySize;
    for (const Input& file : files) {
        std::error_code ignored;
        byName[file.path.filename()].push_back(file.path);
        bySize[fs::file_size(file.path, ignored)].push_back(file.path);
    }
    std::vector<std::string> names;
    for (Input& input : project.inputs) {
        const auto isAt = [&](const fs::path& candidate) { return tryPlace(input, candidate); };
        if (isMissing(input) && (std::ranges::any_of(byName[input.path.filename()], isAt) ||
                                 std::ranges::any_of(bySize[input.bytes], isAt)))
            names.push_back(input.name);
    }
    return names;
}

bool namesMissingFile(const SettingValues::value_type& setting) {
    return namesFile(setting.first) && !setting.second.empty() && isMissing({.path = setting.second});
}

/// No hash is kept of a setting's file, so only its name tells, if just one file has it.
std::vector<std::string> relinkSettings(Project& project, const Files& files) {
    std::vector<std::string> names;
    for (auto& setting : project.settings) {
        const fs::path name = fs::path(setting.second).filename();
        const auto nameOf = [](const Input& file) { return file.path.filename(); };
        if (!namesMissingFile(setting) || std::ranges::count(files, name, nameOf) != 1) continue;
        const std::string old = std::exchange(setting.second, std::ranges::find(files, name, nameOf)->path);
        for (Edit& edit : project.edits)
            for (SettingValues* values : {&edit.values, &edit.previous})
                if (values->contains(setting.first) && values->at(setting.first) == old)
                    values->at(setting.first) = setting.second;
        names.push_back(name);
    }
    return names;
}

}  // namespace

std::vector<std::string> missingInputs(const Project& project) {
    const InputEdits edits(project);
    std::vector<std::string> names;
    for (const Input& input : project.inputs)
        if (isMissing(input) && edits.stateOf(input.name) != InputState::Removed) names.push_back(input.name);
    for (const auto& setting : project.settings)
        if (namesMissingFile(setting)) names.push_back(fs::path(setting.second).filename());
    return names;
}

std::vector<std::string> relinkInputs(Project& project, const std::vector<fs::path>& places) {
    Files files;
    for (const fs::path& place : places) std::ranges::move(filesAt(place), std::back_inserter(files));
    std::vector<std::string> names;
    changeInputs(project, [&] {
        names = dropSuperseded(project);
        if (!names.empty()) std::ranges::move(regainDisplaced(project, files), std::back_inserter(names));
        std::ranges::move(relinkMoved(project, files), std::back_inserter(names));
    });
    std::ranges::move(relinkSettings(project, files), std::back_inserter(names));
    return names;
}

}  // namespace maquette
