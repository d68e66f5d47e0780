#pragma once

#include "core/base/geometry.h"
#include "core/base/rounding.h"
#include "core/surface/topology.h"

// Takes from a mesh the digits that say nothing, and would be half of what it takes on disk.
namespace maquette {

/// Of the normals and the deviations.
void roundOff(Backend& backend, DeviceMesh& mesh);
/// Only for a surface that was measured here: a user's own keeps its coordinates.
void roundOffPositions(Backend& backend, DeviceMesh& mesh);

namespace surface {

struct RoundVertices {
    /// A normal's length stays 1 to three decimals.
    static constexpr float kNormalStep = 1.0f / 1024;
    Span<Vec3f> normals;
    Span<float> deviations;  ///< May be empty.

    MAQUETTE_HD void operator()(int vertex) const {
        normals[vertex] = roundedWithin(normals[vertex], kNormalStep);
        if (!deviations.empty()) deviations[vertex] = roundedSize(deviations[vertex]);
    }
};

struct RoundPositions {
    /// Of the shortest edge, so a face tilts by about a tenth of a degree.
    static constexpr float kEdgeStep = 1.0f / 256;
    Fans fans;
    Span<const Vec3f> positions;
    Span<Vec3f> rounded;

    MAQUETTE_HD void operator()(int vertex) const {
        float shortest = INFINITY;
        for (const Wedge& wedge : fans[vertex])
            shortest = minOf(shortest, squaredNorm(positions[wedge.next] - positions[vertex]));
        rounded[vertex] = roundedWithin(positions[vertex], std::sqrt(shortest) * kEdgeStep);
    }
};

}  // namespace surface
}  // namespace maquette
