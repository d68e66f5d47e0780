#pragma once

#include "core/project/project.h"

namespace maquette {

/// A project that is not saved yet, with its settings checked; `createProject` saves it.
[[nodiscard]] Project recipeFor(const std::filesystem::path& folder, std::vector<Input> inputs,
                                const SettingValues& settings = {});

/// Saves a project whose name the user did not choose. One that is there already lends its results: its
/// recipe is replaced if it was never edited, and kept if it was edited and has the same inputs. Otherwise
/// a number is added to the name.
[[nodiscard]] Project createOrReuse(const Project& recipe);

}  // namespace maquette
