#pragma once

#include <vector>

#include "core/map/ortho_kernels.h"

namespace maquette::maps {

/// Sets each camera's exposure and lattice so that the photos agree on the samples.
void levelCameras(const std::vector<texture::FaceSample>& samples, std::vector<MapCamera>& cameras);

/// The median step between the two best photos of a sample, in levels of 255.
[[nodiscard]] double colorStepOf(const std::vector<texture::FaceSample>& samples,
                                 const std::vector<MapCamera>& cameras);

}  // namespace maquette::maps
