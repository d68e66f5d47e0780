#pragma once

#include "core/base/geometry.h"
#include "core/solid/field.h"

namespace maquette::solid {

/// Where a vertex of the solid comes from.
enum class Source : std::uint8_t { Mesh, Span, Floor };

/// What the solid takes from the mesh. Colours and deviations may be empty.
struct Coat {
    Span<const Vec3i> faces;
    Span<const Rgba8> colors;
    Span<const float> deviations;
    Vec3f meanColor;
};

/// Closed and manifold, in any number of pieces. It has no normals.
struct Skin {
    Geometry shape;
    std::vector<Source> sources;
};

/// The surface between the nodes that are inside and the others, by marching cubes. Each cube's faces stay
/// within it, so none cut each other. Where the mesh crosses a cube's edge, the vertex lies on the mesh.
[[nodiscard]] Skin skinOf(Backend& backend, const Winding& winding, const FieldLevel& level,
                          const Coat& coat);

/// Drops all but the piece with the largest volume, and so fills voids too, and adds normals. Returns that
/// volume.
double keepLargestPiece(Skin& skin);

}  // namespace maquette::solid
