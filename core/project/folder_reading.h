#pragma once

#include "core/base/error.h"
#include "core/project/project.h"
#include "core/project/roles.h"

namespace maquette {

/// A photo's mask that lay in its folder, among its companions.
inline constexpr const char* kMaskCompanion = "mask";
/// Empty without one.
[[nodiscard]] std::filesystem::path folderMaskOf(const Input& input);

/// What some files and folders hold.
struct Reading {
    std::vector<Input> inputs;      ///< In the order of the paths, and in natural order within each.
    std::vector<FileRole> files;    ///< All but hidden ones and projects.
    SettingValues settings;         ///< Those that name the lists of positions and of control points.
    std::vector<Warning> warnings;  ///< `ambiguous_role`, for what only the user can decide.
};

/// Gives every file a role, in nested folders too. The inputs are not ready for a project: they lack their
/// hashes and levels.
[[nodiscard]] Reading sortFiles(const std::vector<std::filesystem::path>& paths, const RoleRules& rules = {});

/// The same with inputs that are ready. Throws `no_inputs` if there is none.
[[nodiscard]] Reading readFolders(const std::vector<std::filesystem::path>& paths,
                                  const RoleRules& rules = {});

/// Or videos. It takes no notice of models in the folder.
[[nodiscard]] bool holdsPhotos(const std::filesystem::path& folder);

/// The setting that names a file of this role, or null.
[[nodiscard]] const char* settingFor(Role role);

/// The role of each file that these inputs and settings use.
[[nodiscard]] std::map<std::filesystem::path, Role> rolesInUse(const std::vector<Input>& inputs,
                                                               const SettingValues& settings);

}  // namespace maquette
