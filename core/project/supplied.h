#pragma once

#include "core/project/project.h"

// A COLMAP model or a mesh that the user names beside the photos. It is an input like them, and takes the
// place of what a stage would compute.
namespace maquette {

/// The stage whose result the input supplies, "cameras" or "mesh"; empty for a photo.
[[nodiscard]] std::string suppliedStageOf(const Input& input);

/// The input in force for that stage, which is the last enabled one, or null. A mesh is in force only
/// together with the cameras whose frame it shares.
[[nodiscard]] const Input* suppliedInput(const Project& project, const std::string& stage);

/// Whether a supplied COLMAP model had no tie points when it was added.
[[nodiscard]] bool lacksPoints(const Input& model);

/// Takes the COLMAP models out of `paths` and, if there is one, the meshes too, and returns them. A model is
/// named by one of its files, or by a folder without photos that holds it directly or in "0".
[[nodiscard]] std::vector<Input> takeSupplied(std::vector<std::filesystem::path>& paths);

/// Makes a mesh file the supplied mesh of a project that has a COLMAP model. Leaves any other input as it is.
void supplyIfMesh(Input& input, const Project& project);

}  // namespace maquette
