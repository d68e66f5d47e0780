#pragma once

#include "core/synthetic/shape.h"

namespace maquette::synthetic {

/// A matt surface, mottled at every scale from `grain` down, and nowhere the same twice.
/// Colours are sRGB, from 0 to 1.
struct Material {
    Vec3f color{0.8f, 0.72f, 0.58f};
    Vec3f accent{0.5f, 0.38f, 0.28f};  ///< The colour of its flecks.
    float grain = 0.05f;               ///< The size of the largest mottles.
    float contrast = 1;                ///< 0 leaves it bare.
    Vec2f block;                       ///< The width and height of its bricks or tiles; 0 for none.
};

/// The colour at a point of a shape, without the detail that a pixel `footprint` wide would alias.
[[nodiscard]] Vec3f albedo(const Material& material, const Shape& shape, Vec3d point, Vec3d normal,
                           float footprint);

}  // namespace maquette::synthetic
