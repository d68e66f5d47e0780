#pragma once

#include <functional>

#include "core/project/project.h"

namespace maquette {

/// Raise it whenever an older release would misread a project, and add a migration and a saved test project.
inline constexpr int kProjectFormat = 3;

[[nodiscard]] std::string projectToJson(const Project& project);
/// Throws `damaged_project` or `newer_project`.
[[nodiscard]] Project projectFromJson(const std::string& text, const std::filesystem::path& folder);

using PathChange = std::function<std::filesystem::path(const std::filesystem::path&)>;
/// Changes every path that a setting holds, in the edit history too.
[[nodiscard]] Project withFileSettings(Project project, const PathChange& change);

}  // namespace maquette
