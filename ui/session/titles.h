#pragma once

#include <QString>

#include "core/project/project.h"

namespace maquette {

/// "depth.max_size" becomes "Depth max size".
[[nodiscard]] QString settingTitle(const std::string& key);
/// What an edit does, in the window's words, such as "set Depth neighbors to 2".
[[nodiscard]] QString editTitle(const Edit& edit);
/// The folder that holds the project, where file dialogs start.
[[nodiscard]] QString besideProject(const Project& project);
/// The project's path without its extension, which the names of its outputs start with.
[[nodiscard]] QString outputStem(const Project& project);

}  // namespace maquette
