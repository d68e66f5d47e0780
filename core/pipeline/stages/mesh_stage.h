#pragma once

#include "core/base/depth_map.h"
#include "core/base/geometry.h"

namespace maquette {

class StageContext;
struct Stage;

/// The stage "mesh", with the settings and edits that every kind of project shares.
[[nodiscard]] Stage surfaceStage(void (*run)(StageContext&));

/// Meshes the result of the stage "cloud", for a stage that declares `SurfaceOptions`. `views` may be empty.
[[nodiscard]] DeviceMesh meshCloud(StageContext& context, const std::vector<DepthView>& views);

}  // namespace maquette
