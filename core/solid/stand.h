#pragma once

#include <optional>

#include "core/base/geometry.h"
#include "core/base/rigid.h"

namespace maquette::solid {

/// The frame whose plane z = 0 the mesh stood on, as its open rim shows, with the mesh above. Nothing if it
/// is closed there, or no plane bears it. With `hasGround`, the mesh's own z = 0 is taken if it fits.
[[nodiscard]] std::optional<Rigid3d> findStand(const Geometry& mesh, bool hasGround);

}  // namespace maquette::solid
