#pragma once

#include "core/object/sketch.h"

namespace maquette::object {

/// Planes that have the middle of the scene before them and little behind them, the largest first. Of
/// parallel ones only the largest is given. An object's own faces have it behind them, and so are none.
[[nodiscard]] std::vector<SupportPlane> backingPlanes(const Sketch& sketch, float radius);

/// How a plane lies to the points of an object.
struct Bearing {
    float spare = 0;  ///< Its area outside the object's footprint, as a multiple of that.
    float round = 0;  ///< The share of the directions in which it reaches out.
    float gap = 0;    ///< Up to the object's lowest point, as a share of the height of its highest.
};
[[nodiscard]] Bearing bearingOf(const SupportPlane& plane, const Sketch& sketch,
                                const std::vector<Vec3f>& object);

/// The plane, fitted to what lies close around the object: to its tie points if it has enough.
[[nodiscard]] SupportPlane fittedAround(const SupportPlane& plane, const Sketch& sketch,
                                        const std::vector<Vec3f>& object, const std::vector<Vec3f>& ties,
                                        float radius);

}  // namespace maquette::object
