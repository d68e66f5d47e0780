#pragma once

#include "core/project/project.h"

namespace maquette {

/// The inputs of `readFolders`.
[[nodiscard]] std::vector<Input> findInputs(const std::vector<std::filesystem::path>& paths);

/// Adds those that the project does not have, under unique names and in their captures, and returns the names
/// that all have in it. They take the place of missing inputs with the same contents. It records no edit; on
/// a project that has some, call it within `changeInputs`.
std::vector<std::string> mergeInputs(Project& project, std::vector<Input> found);

/// Drops the missing inputs whose contents another input has gained, as when files are numbered anew. Returns
/// their names.
std::vector<std::string> dropSuperseded(Project& project);

/// Takes in what has happened to the inputs on disk since they were saved.
void refreshInputs(Project& project);

/// Runs of digits compare as numbers, so that "2.jpg" comes before "10.jpg".
[[nodiscard]] bool naturallyBefore(std::string_view a, std::string_view b);

}  // namespace maquette
