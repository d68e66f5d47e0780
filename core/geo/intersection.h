#pragma once

#include <optional>

#include "core/base/sparse_model.h"

namespace maquette::geo {

/// Where the rays of the observations meet, by least squares on their angles. Their photos must be placed.
/// Nothing if the rays are parallel, or meet behind a camera.
[[nodiscard]] std::optional<Vec3d> intersect(const SparseModel& model, const std::vector<Observation>& track);

/// How far from the observed pixel the position appears.
[[nodiscard]] double errorPx(const SparseModel& model, const Observation& observation, Vec3d position);

/// Fits every tie point to the cameras as they now stand.
void intersectAll(SparseModel& model);

}  // namespace maquette::geo
