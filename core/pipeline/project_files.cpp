#include "core/pipeline/project_files.h"

#include <algorithm>

#include "core/project/project_file.h"
#include "core/project/supplied.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<Input> keptInputs(const Project& project) {
    const InputEdits edits(project);
    std::vector<Input> inputs = project.inputs;
    std::erase_if(inputs,
                  [&](const Input& input) { return edits.stateOf(input.name) == InputState::Removed; });
    return inputs;
}

/// An input is named by its path below the folder that it was found in.
std::vector<fs::path> foldersOf(const Project& project) {
    std::set<fs::path> all;
    for (const Input& input : project.inputs) {
        if (!suppliedStageOf(input).empty() ||
            input.path.parent_path().parent_path().filename() == kVideoFramesFolder)
            continue;
        const std::string path = input.path, tail = '/' + input.name;
        all.insert(path.ends_with(tail)
                       ? fs::path(path.substr(0, path.size() - tail.size() + 1)).parent_path()
                       : input.path.parent_path());
    }
    std::vector<fs::path> folders;
    for (const fs::path& folder : all)
        if (std::error_code ignored;
            fs::is_directory(folder, ignored) &&
            (folders.empty() || !folder.string().starts_with(folders.back().string() + '/')))
            folders.push_back(folder);
    return folders;
}

/// Those under which its folders read as the project has them.
RoleRules rulesOf(const Project& project, const Reading& plain) {
    const std::map<fs::path, Role> used = rolesInUse(keptInputs(project), project.settings);
    RoleRules rules;
    for (const FileRole& file : plain.files) {
        const auto role = used.find(file.path);
        if (role == used.end() && file.isUsed) rules.files[file.path] = Role::Other;
        if (role != used.end() && (!file.isUsed || file.role != role->second)) rules.files.insert(*role);
    }
    return rules;
}

}  // namespace

void adoptLists(Project& project, const Reading& reading) {
    for (const FileRole& file : reading.files) {
        for (const Role role : {Role::Positions, Role::Control}) {
            const char* key = settingFor(role);
            const auto now = project.settings.find(key);
            if (reading.settings.contains(key) && reading.settings.at(key) == file.path) {
                if (file.isRuled || now == project.settings.end()) project.setPassing({{key, file.path}});
            } else if (file.isRuled && now != project.settings.end() && now->second == file.path) {
                project.setPassing({{key, ""}});
            }
        }
    }
}

Project withLists(Project project, const Reading& reading) {
    const SettingValues before = project.settings;
    adoptLists(project, reading);
    if (project.settings == before) return project;
    return updateProject(project.folder, [&](Project& saved) { adoptLists(saved, reading); });
}

std::size_t applyReading(Project& project, const Reading& reading, IfRemoved ifRemoved) {
    std::set<fs::path> ruledOut;
    for (const FileRole& file : reading.files)
        if (file.isRuled && file.role != Role::Photo && file.role != Role::Scan) ruledOut.insert(file.path);
    Edit remove{.kind = "remove"};
    for (const Input& input : keptInputs(project))
        if (ruledOut.contains(input.path)) remove.photos.push_back(input.name);
    const std::size_t gained = addInputs(project, reading.inputs, ifRemoved);
    if (!remove.photos.empty()) project.apply(remove);
    adoptLists(project, reading);
    return gained;
}

std::vector<FileRole> filesOf(const Project& project) {
    const std::vector<fs::path> folders = foldersOf(project);
    Reading reading = sortFiles(folders);
    const RoleRules rules = rulesOf(project, reading);
    for (FileRole& file : reading.files) {
        if (!rules.files.contains(file.path)) continue;
        file.isUsed = rules.files.at(file.path) != Role::Other;
        if (file.isUsed) file.role = rules.files.at(file.path);
        file.reason = file.isUsed ? "" : "It is not in the project.";
    }
    return std::move(reading.files);
}

std::vector<Warning> assignRole(Project& project, const std::vector<fs::path>& files, Role role) {
    const std::vector<fs::path> folders = foldersOf(project);
    const Reading plain = sortFiles(folders);
    RoleRules rules = rulesOf(project, plain);
    if (settingFor(role) != nullptr)
        std::erase_if(rules.files, [&](const auto& rule) { return rule.second == role; });
    for (const fs::path& file : files) rules.files[file] = role;
    Reading reading = readFolders(folders, rules);
    applyReading(project, reading);
    std::erase_if(reading.warnings,
                  [&](const Warning& warning) { return std::ranges::count(plain.warnings, warning) > 0; });
    return reading.warnings;
}

}  // namespace maquette
