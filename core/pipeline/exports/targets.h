#pragma once

#include "core/project/parts.h"
#include "core/project/project.h"

// Where an export may be written, whoever wrote what is there. These throw the Error `bad_output`.
namespace maquette {

/// None may be a folder, a device, or a file that the project reads.
void checkFileTargets(const Project& project, const std::vector<std::filesystem::path>& files);

/// For a folder that an export fills: the project must need nothing in it, and no other export may go there.
void checkFolderTarget(const Project& project, const std::filesystem::path& folder,
                       const std::vector<std::filesystem::path>& otherExports);

/// The file at the path, recorded so that it is not taken for an input.
[[nodiscard]] Parts recordedFile(const std::filesystem::path& path);

}  // namespace maquette
