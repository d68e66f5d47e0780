#pragma once

#include <optional>

#include "core/project/project.h"

namespace maquette {

/// A project that is not saved yet, with its settings checked; `createProject` saves it.
[[nodiscard]] Project recipeFor(const std::filesystem::path& folder, std::vector<Input> inputs,
                                const SettingValues& settings = {});

/// Saves a project whose name the user did not choose. If one of the same capture has that name, it takes in
/// the inputs that have come, gone or been renamed, and keeps its edits. Its passing settings lapse, and the
/// recipe's take their place. A project of another capture is left alone, and a number is added to the name.
[[nodiscard]] Project createOrReuse(const Project& recipe);

/// Nothing if a project is there, even one that another process has just made.
[[nodiscard]] std::optional<Project> createUnlessProject(const Project& recipe);

}  // namespace maquette
