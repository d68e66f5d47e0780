#pragma once

#include <vector>

#include "core/base/similarity.h"

namespace maquette {

/// The rotation R that maximises the sum of dot(a, R·b), given the sum of `outer(a, b)`.
[[nodiscard]] Mat3d bestRotation(const Mat3d& covariance);

/// The least-squares target-from-source. Points on one line leave the turn about it arbitrary.
[[nodiscard]] Similarity fitSimilarity(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target);

/// The same, without a change of scale.
[[nodiscard]] Rigid3d fitRigid(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target);

}  // namespace maquette
