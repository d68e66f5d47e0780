#pragma once

#include "core/base/sparse_model.h"

namespace maquette {

/// The numbers of the photos that are placed.
[[nodiscard]] std::vector<int> placedIn(const SparseModel& model);
/// Where their cameras stand.
[[nodiscard]] std::vector<Vec3d> placedCentresIn(const SparseModel& model);

/// The model with only these photos placed, and the tie points that two of them see.
[[nodiscard]] SparseModel withOnly(SparseModel model, const std::vector<int>& photos);

}  // namespace maquette
