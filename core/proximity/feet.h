#pragma once

#include "core/proximity/shape_tree.h"

namespace maquette::proximity {

/// For each point, the nearest place of the shape.
[[nodiscard]] std::vector<Foot> feetOf(Backend& backend, const ShapeTree& tree,
                                       const std::vector<Vec3f>& points);

struct FindFeet {
    ShapeView shape;
    Span<const Vec3f> points;
    Span<Foot> feet;

    MAQUETTE_HD void operator()(int i) const { feet[i] = shape.nearest(points[i]); }
};

}  // namespace maquette::proximity
