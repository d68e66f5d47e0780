#pragma once

#include "core/base/geometry.h"
#include "core/synthetic/render.h"

namespace maquette::synthetic {

/// What a range scanner would measure through the camera, in the camera's frame: points with noise
/// along their rays, and none where the ray grazes. `noise` is a deviation in the scene's unit.
[[nodiscard]] Geometry rangeScan(const Scene& scene, const Camera& camera, float noise, int seed,
                                 bool colored = false);

}  // namespace maquette::synthetic
