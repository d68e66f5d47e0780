#pragma once

#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"

namespace maquette {

/// The colour pictures of a project with their cameras, whatever its kind.
struct PosedPhotos {
    std::vector<Photo> photos;  ///< One for each of the workspace's.
    SparseModel model;          ///< Only the photos worth using are placed.

    [[nodiscard]] std::vector<int> placed() const;
};

/// Requires that the poses are solved. Nothing is placed for range scans, or a recording without colour.
[[nodiscard]] PosedPhotos posedPhotos(const Workspace& workspace);

}  // namespace maquette
