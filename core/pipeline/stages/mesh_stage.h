#pragma once

#include "core/base/depth_map.h"
#include "core/base/geometry.h"

namespace maquette {

class StageContext;

/// Meshes the result of the stage "cloud", for a stage that declares `SurfaceOptions`. `views` may be empty.
[[nodiscard]] DeviceMesh meshCloud(StageContext& context, const std::vector<DepthView>& views);

}  // namespace maquette
