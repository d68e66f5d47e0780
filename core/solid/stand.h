#pragma once

#include <optional>

#include "core/base/geometry.h"
#include "core/base/rigid.h"

namespace maquette::solid {

/// The positions, and the faces that were not filled in; all faces if there are no such.
[[nodiscard]] Geometry measuredPartOf(const Geometry& mesh);

/// The frame whose plane z = 0 the mesh stood on, as the rim of its open or filled underside shows, with the
/// mesh above. Nothing if it is closed there, or no plane bears it. With `hasGround`, the mesh's own z = 0 is
/// taken if it fits.
[[nodiscard]] std::optional<Rigid3d> findStand(const Geometry& mesh, bool hasGround);

}  // namespace maquette::solid
