#pragma once

#include "core/pipeline/edits/mask.h"

namespace maquette {

/// Extends one photo's "mask" edit to all photos of its capture with the same camera, size and zoom.
[[nodiscard]] Edit forWholeLens(const Project& project, Edit ofOnePhoto);
/// Gives the photos of an "add" edit the masks that their lenses have been given.
[[nodiscard]] Edit withMasksOfLenses(const Project& project, Edit add);

/// One "mask" edit for every photo that an image in the folder, or below it, is named after.
[[nodiscard]] Edit maskFolderEdit(const Project& project, const std::filesystem::path& folder);

}  // namespace maquette
