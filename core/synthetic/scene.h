#pragma once

#include <vector>

#include "core/synthetic/material.h"

namespace maquette::synthetic {

struct Solid {
    Shape shape;
    Material material;
};

/// Solids under one distant light, which look the same from everywhere. The world's z is up.
struct Scene {
    std::vector<Solid> solids;
    Vec3f backdrop{0.9f, 0.91f, 0.93f};  ///< What a ray that meets nothing sees.
    Vec3d towardsLight{0.36, -0.48, 0.8};

    void add(const Shape& shape, const Material& material = {}) { solids.push_back({shape, material}); }
    /// To the nearest surface, and negative inside. Exact, except inside where solids overlap.
    [[nodiscard]] double distance(Vec3d point) const {
        double nearest = HUGE_VAL;
        for (const Solid& solid : solids) nearest = minOf(nearest, solid.shape.distance(point));
        return nearest;
    }
};

}  // namespace maquette::synthetic
