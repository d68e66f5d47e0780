#pragma once

#include "core/project/project.h"

namespace maquette {

/// The names of the inputs and of the settings' files that are gone, without those that were removed from the
/// project.
[[nodiscard]] std::vector<std::string> missingInputs(const Project& project);

/// Looks for the missing inputs among the given files and in the given folders, by their contents, so that
/// renamed files are found and results stay fresh. Returns the names of those that it found.
std::vector<std::string> relinkInputs(Project& project, const std::vector<std::filesystem::path>& places);

}  // namespace maquette
