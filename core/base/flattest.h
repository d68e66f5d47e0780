#pragma once

#include "core/base/mat.h"

namespace maquette {

/// The direction along which a scatter matrix is least, on the side of `hint`, which must not be square to
/// it.
[[nodiscard]] inline Vec3d flattestDirection(const Mat3d& scatter, Vec3d hint) {
    constexpr int kRounds = 24;
    if (!(trace(scatter) > 0)) return normalized(hint);
    const Mat3d inverted = inverse(scatter * (1 / trace(scatter)) + Mat3d::identity() * 1e-9);
    for (int round = 0; round < kRounds; ++round) hint = normalized(inverted * hint);
    return hint;
}

}  // namespace maquette
