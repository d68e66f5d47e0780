#pragma once

#include <span>

#include "core/base/geometry.h"

// The areas, pieces and parts of a mesh in host memory.
namespace maquette::mend {

/// Along its normal, and twice as long as its area.
[[nodiscard]] inline Vec3f areaVectorOf(const std::vector<Vec3f>& positions, Vec3i face) {
    return cross(positions[face.y] - positions[face.x], positions[face.z] - positions[face.x]);
}
[[nodiscard]] double areaOf(const Geometry& mesh);

/// For each vertex, the lowest one of its connected piece.
[[nodiscard]] std::vector<int> piecesOf(std::size_t vertexCount, const std::vector<Vec3i>& faces);

/// Those faces with their vertices, in the order of their first use. `vertices` gets their indices in the
/// whole.
[[nodiscard]] Geometry partOf(const Geometry& whole, std::span<const int> faces, std::vector<int>& vertices);

}  // namespace maquette::mend
