#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"

// What the stage "cameras" leaves beside its model, and how that is exported.
namespace maquette {

/// Writes each group of photos that does not connect with the model as a COLMAP model in a frame of its own,
/// into FOLDER/part-2 and so on.
void writeOtherParts(const Workspace& workspace, const std::filesystem::path& folder);

/// If the project lies on the map and the file is LAS, writes the geometry, given in the world frame, in the
/// map's coordinates and returns true.
bool writeOnMap(const Workspace& workspace, const std::filesystem::path& path, Geometry& geometry);

}  // namespace maquette
