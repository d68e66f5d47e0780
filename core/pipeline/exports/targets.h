#pragma once

#include "core/project/project.h"

// Where an export may be written. These throw the Error `bad_output`.
namespace maquette {

[[noreturn]] void refuseOutput(const std::filesystem::path& path, std::string cause, std::string remedy);

/// None may be a folder, a file that the project reads, or the same as another.
void checkFileTargets(const Project& project, const std::vector<std::filesystem::path>& files);

/// For a folder that will be replaced with all that it holds: the project must need nothing in it, and no
/// other export may go there.
void checkReplaceable(const Project& project, const std::filesystem::path& folder,
                      const std::vector<std::filesystem::path>& otherExports);

/// For a folder that files will be put in: it must not be a file.
void checkFolderTarget(const std::filesystem::path& folder);

}  // namespace maquette
