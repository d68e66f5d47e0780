#pragma once

#include "core/pipeline/edits/recipe.h"
#include "core/project/folder_reading.h"

// What a reading of folders does to a project, and what a project has made of its folders.
namespace maquette {

/// Takes the lists of positions and control points that were found, where the project has no word on them or
/// the user has given a role. They are passing settings, and so go when a later reading lacks them.
void adoptLists(Project& project, const Reading& reading);
/// The same for a saved project.
[[nodiscard]] Project withLists(Project project, const Reading& reading);

/// As `addInputs`. It also adopts the lists, and removes the inputs to which the user has given another role.
std::size_t applyReading(Project& project, const Reading& reading, IfRemoved ifRemoved = IfRemoved::Return);

/// The files in the folders that its inputs came from, with the roles that they have in it.
[[nodiscard]] std::vector<FileRole> filesOf(const Project& project);

/// Gives some of those files a role, and leaves the others' as they are. Returns what is in doubt about it.
std::vector<Warning> assignRole(Project& project, const std::vector<std::filesystem::path>& files, Role role);

}  // namespace maquette
