#pragma once

#include "core/project/project.h"

namespace maquette {

/// The photos among the given files and in the given folders, nested ones too, hashed and in natural
/// order. Hidden files, other kinds of file and projects are passed over. Throws `no_inputs` if none is left.
[[nodiscard]] std::vector<Input> findInputs(const std::vector<std::filesystem::path>& paths);

/// Adds those that the project does not have, under unique names and in their captures, and returns the names
/// of all that are new to it or had been removed. It records no edit.
std::vector<std::string> mergeInputs(Project& project, std::vector<Input> found);

/// Takes in what has happened to the inputs on disk since they were saved.
void refreshInputs(std::vector<Input>& inputs);

/// Runs of digits compare as numbers, so that "2.jpg" comes before "10.jpg".
[[nodiscard]] bool naturallyBefore(std::string_view a, std::string_view b);

}  // namespace maquette
