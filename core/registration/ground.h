#pragma once

#include <vector>

#include "core/base/vec.h"

namespace maquette::registration {

/// The direction that most of a surface faces: its floor, table or wall. That holds only three motions of
/// seven and matches any other plane, so what stands on it must not drown in it.
struct Ground {
    Vec3f normal;
    float share = 0;  ///< Of the area.

    Ground() = default;
    /// From the unit normals of an even sample of the surface.
    explicit Ground(const std::vector<Vec3f>& normals);

    [[nodiscard]] bool holds(Vec3f pointNormal) const;
    /// The share of the ground's points that is worth keeping.
    [[nodiscard]] float keptShare() const;
    /// The share of the whole surface that is then left.
    [[nodiscard]] float tellingShare() const { return 1 - share * (1 - keptShare()); }
};

}  // namespace maquette::registration
