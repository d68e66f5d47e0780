#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

struct ModelBounds {
    Vec3d lowest, highest;
    std::string of;  ///< "mesh", "cloud" or "points".
};

/// The box around the furthest finished result, in the frame of exports with z up. Nothing if there is none
/// to read.
[[nodiscard]] std::optional<ModelBounds> boundsOf(const Workspace& workspace);

}  // namespace maquette
