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

/// How strongly the evidence says that normals are on the sensor's side: the file says so, the points show
/// where the sensor stood, or it is a guess.
inline constexpr float kStated = 10, kSensed = 1, kGuessed = 0.1f;

struct Facing {
    float confidence = 0;
    std::optional<Vec3f> sensor;
};

/// Turns the normals to one side of the surface.
Facing chooseSides(Backend& backend, const UnsidedScan& scan, std::vector<Vec3f>& normals);

}  // namespace maquette::align
