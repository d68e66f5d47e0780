#pragma once

#include "core/mend/graft.h"
#include "core/mend/repair.h"

namespace maquette::mend {

/// The faces of the patches, in their order, are the last of the mesh and have no texture yet. This gives
/// each a cell of a new page: its graft's texture, or without one a blend of its corners' colours.
[[nodiscard]] Image<Rgba8> paintPatches(TexturedMesh& mesh, const std::vector<Patch>& patches,
                                        const std::vector<std::optional<Graft>>& grafts,
                                        const PageDecoder& decode);

}  // namespace maquette::mend
