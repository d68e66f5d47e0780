#pragma once

#include "core/base/similarity.h"
#include "core/pipeline/workspace.h"

// A data set for trainers of Gaussian splats and radiance fields. docs/exports.md describes it.
namespace maquette {

/// Only an earlier data set is replaced, and none of the `otherExports` may lie where it writes. Throws the
/// Errors `bad_output` and `no_photos`.
void checkDataset(const Project& project, const std::filesystem::path& folder,
                  const std::vector<std::filesystem::path>& otherExports);

/// Requires that the poses are solved. `checkpoint` is told the progress, and may throw to stop the work.
void writeDataset(const Workspace& workspace, const std::filesystem::path& folder,
                  const Similarity& exportFromWorld, const std::function<void(float)>& checkpoint);

/// The widest pinhole with the lens's focal lengths and a centred principal point whose every pixel lies in
/// the photo.
[[nodiscard]] Pinhole centredPinhole(const Lensd& lens);

}  // namespace maquette
