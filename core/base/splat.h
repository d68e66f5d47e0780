#pragma once

#include <vector>

#include "core/base/vec.h"

namespace maquette {

/// Where one 3D Gaussian is, and what it hides.
struct alignas(16) Splat {
    Vec3f position;
    float logit = 0;  ///< Of its opacity.
    Vec3f logScale;   ///< Of its standard deviations, along its own axes.
    float unused = 0;
    Vec4f rotation{0, 0, 0, 1};  ///< A unit quaternion, world from splat.

    MAQUETTE_HD float opacity() const { return 1 / (1 + std::exp(-logit)); }
};

/// A splat's colour from each direction: real spherical harmonics to degree 3, about mid grey.
struct alignas(16) SplatColor {
    static constexpr int kMaxDegree = 3, kTerms = 16;
    float terms[3][kTerms] = {};  ///< For red, green and blue.
};

/// Splats in host memory, as files hold them.
struct SplatList {
    std::vector<Splat> splats;
    std::vector<SplatColor> colors;
    int degree = SplatColor::kMaxDegree;  ///< Higher terms are zero.
};

}  // namespace maquette
