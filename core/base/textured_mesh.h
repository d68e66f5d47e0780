#pragma once

#include <string>
#include <vector>

#include "core/base/geometry.h"

namespace maquette {

/// Where a face's colours lie, and where they came from.
struct FaceTexture {
    Vec2f uvs[3];  ///< For each corner, from 0 to 1 across the page, whose first row is at 0.
    int page = 0;
    int photo = -1;  ///< -1 if no photo saw the face, and it was filled in.
    /// The photo's own colour as a share of the levelled one, with 128 for no change.
    Rgba8 tint{128, 128, 128};
};

/// A mesh with an atlas, in host memory. Vertices are not split at the seams, and have colours too.
struct TexturedMesh {
    Geometry geometry;
    std::vector<FaceTexture> faces;
    std::vector<std::string> pages;  ///< Each is a JPEG file.
};

/// The faces of one page, with one position in the page for each vertex, as graphics cards want them.
struct PageMesh {
    std::vector<Vec3f> positions, normals;
    std::vector<Vec2f> uvs;
    std::vector<int> sourceVertices;  ///< For each vertex, its index in the whole mesh.
    std::vector<int> sourceFaces;     ///< For each vertex, a face of the whole mesh that has it.
    std::vector<Vec3i> faces;
};

/// One for each page. The mesh must have normals.
[[nodiscard]] std::vector<PageMesh> splitByPage(const TexturedMesh& mesh);

}  // namespace maquette
