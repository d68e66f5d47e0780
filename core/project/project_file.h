#pragma once

#include <functional>

#include "core/project/project.h"

namespace maquette {

[[nodiscard]] bool isProject(const std::filesystem::path& folder);

/// `path` is the project's folder, with or without ".maquette", or its project.json. Throws `not_a_project`.
[[nodiscard]] std::filesystem::path locateProject(const std::filesystem::path& path);

/// Inputs that have changed on disk get their new hashes. Throws `not_a_project`, `damaged_project` or
/// `newer_project`.
[[nodiscard]] Project loadProject(const std::filesystem::path& path);

/// Saves a new project in `project.folder`, which must be missing or empty. Throws `project_exists`.
Project createProject(Project project);

/// Loads, changes and saves under a lease, so that two programs never lose each other's edits. If `change`
/// throws, nothing is written.
Project updateProject(const std::filesystem::path& path, const std::function<void(Project&)>& change);

}  // namespace maquette
