#pragma once

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// Fits the keypoints' noise, by their scale, to the residuals of an adjusted scene.
[[nodiscard]] KeypointNoise measureNoise(const Scene& scene);

}  // namespace maquette::sfm
