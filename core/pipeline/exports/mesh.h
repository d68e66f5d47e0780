#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

[[nodiscard]] bool makesMesh(const Stage& stage);

/// The last finished stage that has a mesh, or null.
[[nodiscard]] const StageStatus* furthestMeshStage(const Workspace& workspace);

/// That stage's mesh, in the world.
[[nodiscard]] TexturedMesh meshOf(const Workspace& workspace, const StageStatus& status);

/// For a file that is meant to have a true size.
[[nodiscard]] Warning noScaleWarning(const std::filesystem::path& path);

}  // namespace maquette
