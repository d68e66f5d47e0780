#pragma once

#include <functional>

#include "core/base/geometry.h"

// Crops and lassos. The untrimmed result is stored too, so that another edit does not compute it again.
namespace maquette {

class StageContext;

/// Throws `empty_crop` if there are none.
[[nodiscard]] DeviceCloud pointsWhere(const DeviceCloud& cloud, const std::function<bool(Vec3f)>& isWanted);

/// Outputs what `compute` makes, less what the stage's "crop" and "erase_points" edits remove, and notes its
/// size.
void outputCloud(StageContext& context, const std::function<DeviceCloud()>& compute);
/// The same with "crop" and "erase_faces".
void outputMesh(StageContext& context, const std::function<DeviceMesh()>& compute);

}  // namespace maquette
