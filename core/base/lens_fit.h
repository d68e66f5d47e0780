#pragma once

#include <functional>
#include <optional>

#include "core/base/lens.h"

namespace maquette {

/// The pinhole or fisheye that best imitates another model across its frame, or nothing if it would be off by
/// more than a 2000th of the longer side in the mean. That model puts a ray at `distorted(ray)`, scaled and
/// shifted as by `frame`.
[[nodiscard]] std::optional<Lensd> nearestLens(const Lensd& frame,
                                               const std::function<Vec2d(Vec3d)>& distorted);

}  // namespace maquette
