#pragma once

#include "core/base/snapshot.h"
#include "core/pipeline/workspace.h"
#include "core/refine/photo.h"

namespace maquette {

/// The finished stage's mesh and details, as its last step shows them. Null unless the stage is done.
[[nodiscard]] std::shared_ptr<const Snapshot> refineResultOf(const Workspace& workspace);

/// A placed photo as the stage reads it.
[[nodiscard]] RefinePhoto loadRefinePhoto(const Workspace& workspace, int photo);

}  // namespace maquette
