#pragma once

#include "core/base/geometry.h"

namespace maquette {

struct MeshHealth {
    int degenerateFaces = 0;  ///< With no area, or a vertex that is not finite.
    int borderEdges = 0;
    int nonManifoldEdges = 0;     ///< Shared by more than two faces, or by two that face opposite ways.
    int nonManifoldVertices = 0;  ///< Where several fans of faces meet.
    int unusedVertices = 0;
    int pieces = 0;
    double area = 0;
    double volume = 0;  ///< Of a closed mesh: positive if it faces outward.

    [[nodiscard]] bool sound() const {
        return degenerateFaces == 0 && nonManifoldEdges == 0 && nonManifoldVertices == 0;
    }
};

/// Runs on the host, and shares no code with what it checks. The faces' indices must be in range.
[[nodiscard]] MeshHealth meshHealth(const Geometry& mesh);

}  // namespace maquette
