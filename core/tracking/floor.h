#pragma once

#include "core/tracking/fusion.h"

namespace maquette::tracking {

/// Floors and tables tell up more exactly than the way the camera was held. Returns the least turn of the
/// world that levels the commonest surface among those that roughly face +z in a few of the frames, if there
/// is one.
[[nodiscard]] Mat3d levelledFromWorld(Backend& backend, const Sensor& sensor,
                                      const std::vector<PosedFrame>& frames, const FrameSource& source);

}  // namespace maquette::tracking
