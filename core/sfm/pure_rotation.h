#pragma once

#include "core/sfm/epipolar.h"

namespace maquette::sfm {

/// Whether turning the camera on the spot explains most matches to within `maxError`, and as
/// well as a move over a flat scene does. It allows for radial distortion, and for a focal length that is
/// wrong by a factor of up to `focalDoubt`. False if most matches lie beside or behind the cameras.
[[nodiscard]] bool isPureRotation(std::vector<RayPair> matches, double maxError, double focalDoubt);

}  // namespace maquette::sfm
