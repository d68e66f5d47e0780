#pragma once

#include <optional>

#include "core/base/similarity.h"
#include "core/base/sparse_model.h"

namespace maquette {

/// Turns a solve so that z is up, judging by gravity, or else by how the photos were held and, from the air,
/// by the ground. `orientations` has EXIF's code for each; `downs` has gravity in each camera's frame, or is
/// empty.
void standUpright(SparseModel& model, const std::vector<int>& orientations,
                  const std::vector<std::optional<Vec3d>>& downs = {});

/// Puts the three points' plane at z = 0, with the viewpoint above it.
[[nodiscard]] Similarity grounding(Vec3d a, Vec3d b, Vec3d c, Vec3d viewpoint);

}  // namespace maquette
