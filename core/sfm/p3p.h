#pragma once

#include <array>
#include <vector>

#include "core/base/rigid.h"

namespace maquette::sfm {

/// The up to four camera-from-world poses under which three points lie on three rays of length 1.
[[nodiscard]] std::vector<Rigid3d> solveP3p(const std::array<Vec3d, 3>& rays,
                                            const std::array<Vec3d, 3>& points);

}  // namespace maquette::sfm
