#pragma once

#include "core/tracking/frame.h"

namespace maquette::tracking {

/// Finds where the colour camera sits, by moving it until the edges in a few frames' colours lie on the
/// outlines in their depths. Returns whether it changed the sensor: it does so only if the edges clearly fit
/// better, which they do not in a recording that is registered already.
bool registerColor(Sensor& sensor, const std::vector<std::shared_ptr<const FrameImages>>& frames);

}  // namespace maquette::tracking
