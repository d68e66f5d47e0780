#pragma once

#include <optional>
#include <vector>

#include "core/geo/crs.h"

namespace maquette::geo {

/// The same places in another system, with their heights as they are. Nothing if PROJ finds no way, or if a
/// place lies beyond the other system's reach. Two systems of one name need no PROJ.
[[nodiscard]] std::optional<std::vector<Vec3d>> reprojected(std::vector<Vec3d> points, const Crs& from,
                                                            const Crs& to);

}  // namespace maquette::geo
