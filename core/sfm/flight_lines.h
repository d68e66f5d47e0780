#pragma once

#include <optional>

#include "core/base/sparse_model.h"

// How cameras with a rolling shutter moved while they took their photos.
namespace maquette::sfm {

/// Each camera's velocity in the world, in its units a second, from the photos before and after it on its
/// line of flight; zero for one that is on none. Without `timesS` the photos are in order, and the speed is a
/// usual one.
[[nodiscard]] std::vector<Vec3d> velocitiesOf(const SparseModel& model, const std::vector<double>& timesS);

/// Gives each photo a lens that travels, with no readout as yet, and takes back the spin and the aspect that
/// may have stood in for that. Nothing if they travel already, or if most photos are on no line.
[[nodiscard]] std::optional<SparseModel> withTravel(const SparseModel& model,
                                                    const std::vector<double>& timesS, bool focalIsGiven);

/// Sets the nearness of each lens that travels, from its tie points.
void fitNearness(SparseModel& model);

}  // namespace maquette::sfm
