#pragma once

#include "core/base/image.h"
#include "core/base/textured_mesh.h"

namespace maquette {

/// The model that maps are baked from.
struct BakeSource {
    const TexturedMesh& model;               ///< It needs normals, unless only colour is baked.
    const std::vector<Image<Rgba8>>& pages;  ///< The model's own, decoded at any size.
    const Geometry* detail = nullptr;        ///< A finer mesh of the same surface, for its normals.
};

struct BakedMaps {
    Image<Rgba8> color, normals;
    Image<std::uint8_t> occlusion;
};

}  // namespace maquette
