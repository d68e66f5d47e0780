#pragma once

#include "core/base/depth_map.h"
#include "core/base/sparse_model.h"
#include "core/tracking/frame.h"

namespace maquette::tracking {

/// Placed frames that between them show all that was seen: their number follows the surface, not the time.
[[nodiscard]] std::vector<int> keyFrames(const SparseModel& poses, const Sensor& sensor);

/// A frame's depths in metres, thinned to what the surface module needs to know free space.
[[nodiscard]] DepthMap witnessOf(Backend& backend, const Sensor& sensor, const Image<std::uint16_t>& raw,
                                 const Rigid3d& cameraFromWorld);

}  // namespace maquette::tracking
