#pragma once

#include "core/sfm/sfm.h"

namespace maquette {

/// The tie points of photos whose lenses and poses are known, and stay as they are.
[[nodiscard]] std::vector<TiePoint> triangulateKnownPoses(const SparseModel& cameras, const SfmInput& input);

}  // namespace maquette
