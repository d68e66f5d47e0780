#pragma once

#include "core/base/textured_mesh.h"
#include "core/pipeline/workspace.h"

namespace maquette {

/// The last finished stage that has a mesh, or null.
[[nodiscard]] const StageStatus* furthestMeshStage(const Workspace& workspace);

/// That stage's mesh, in the world frame. It has pages if the stage is "texture".
[[nodiscard]] TexturedMesh meshOf(const Workspace& workspace, const StageStatus& status);

}  // namespace maquette
