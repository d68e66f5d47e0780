#pragma once

#include "core/object/gaze.h"

namespace maquette::object {

/// Which way is up for an object without a visible support: the axis that it was turned or circled about, or
/// else z. `gaze` is that of `poses`, if they are cameras.
[[nodiscard]] Vec3d upWithoutSupport(const std::vector<Vec3f>& points, const SparseModel& poses,
                                     const std::optional<Gaze>& gaze);

}  // namespace maquette::object
