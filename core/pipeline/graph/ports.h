#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/base/textured_mesh.h"
#include "core/pipeline/graph/port.h"
#include "core/project/transfers.h"

// The results that several stages make or read. The others are declared beside the stage that makes them.
namespace maquette {

/// Where a capture's placed photos, frames or scans stood, in the capture's own frame.
inline constexpr Port<SparseModel> kPoses{{"poses"}};
/// A capture's points in its own frame, or the project's in the world.
inline constexpr Port<DeviceCloud> kCloud{{"cloud", 2}};
inline constexpr Port<DeviceMesh> kMesh{{"mesh", 2}};
/// It has no pages if no colour picture is placed.
inline constexpr Port<TexturedMesh> kTexturedMesh{{"textured_mesh", 2}};

}  // namespace maquette
