#pragma once

#include "core/sfm/epipolar.h"

namespace maquette::sfm {

/// Whether turning the camera on the spot explains most matches to within `maxError`, in plane units, and as
/// well as a move over a flat scene does. It allows for radial distortion, and for a focal length that is
/// wrong by a factor of up to `focalDoubt`.
[[nodiscard]] bool isPureRotation(const std::vector<PlanePair>& matches, double maxError, double focalDoubt);

}  // namespace maquette::sfm
