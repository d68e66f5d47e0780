#pragma once

#include "core/base/snapshot.h"
#include "core/pipeline/workspace.h"
#include "core/refine/photo.h"

namespace maquette {

/// The finished stage's mesh and details, as its last step shows them. Null unless it has refined a mesh.
[[nodiscard]] std::shared_ptr<const Snapshot> refineResultOf(const Workspace& workspace);

/// What the numbers of photos in the stage's snapshots stand for.
[[nodiscard]] Roster refinedPhotosOf(const Workspace& workspace);

/// A placed photo as the stage reads it, by its index in the workspace.
[[nodiscard]] RefinePhoto loadRefinePhoto(const Workspace& workspace, int photo);

}  // namespace maquette
