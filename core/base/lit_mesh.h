#pragma once

#include "core/base/textured_mesh.h"

namespace maquette {

/// A light mesh with one page of colour, and maps of the same layout for the detail that its faces lack.
struct LitMesh {
    TexturedMesh textured;
    /// Three for each face. They point to the right in the maps, and normal × tangent points up.
    std::vector<Vec3f> tangents;
    std::string normalMap;     ///< A PNG file: along the tangent, up and the normal, from -1 to 1.
    std::string occlusionMap;  ///< A grey PNG file, white in the open.
    float error = 0;           ///< The farthest that a vertex of the full model lies from it.

    /// For each vertex of `splitByPage(textured)`.
    [[nodiscard]] std::vector<Vec3f> tangentsOf(const PageMesh& page) const {
        std::vector<Vec3f> result(page.positions.size());
        for (std::size_t face = 0; face < page.faces.size(); ++face)
            for (int k = 0; k < 3; ++k) result[page.faces[face][k]] = tangents[3 * face + k];
        return result;
    }
};

}  // namespace maquette
