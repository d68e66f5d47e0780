#pragma once

#include <optional>

#include "core/align/point_tree.h"

namespace maquette::align {

/// A thinned scan whose normals point either way, in host memory and in the order of its tree.
struct UnsidedScan {
    const PointTree& tree;
    const std::vector<float>& counts;        ///< How many of the scan's points each one stands for.
    const std::vector<Vec3f>& givenNormals;  ///< May be empty.
    std::optional<Vec3f> viewpoint;
    Vec3f fileOrigin;
};

/// Turns the normals to one side of the surface. Returns how strongly the evidence says that it is the
/// sensor's side: 10 if the file says so, 1 if the points show where the sensor stood, and 0.1 for a guess.
float chooseSides(Backend& backend, const UnsidedScan& scan, std::vector<Vec3f>& normals);

}  // namespace maquette::align
