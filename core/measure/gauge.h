#pragma once

#include <memory>
#include <string>

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"

namespace maquette {
class MapFrame;
}

namespace maquette::measure {

/// A model to measure on, and what is known of its errors. Deviations are standard deviations.
struct Gauge {
    Geometry surface;     ///< A mesh, a cloud or nothing.
    SparseModel cameras;  ///< In the same frame, without points.
    bool isInMetres = false;
    double scaleDeviation = 0;  ///< As a share of any length.
    std::string system;         ///< Of the map that it lies on, if any.
    Vec3d origin;               ///< What the user's coordinates have more than those of this frame.
    /// On a map, whose coordinates that sum only comes near.
    std::shared_ptr<const MapFrame> map;
    double placeDeviation = 0;  ///< Of the whole model on the map.

    /// Of a point picked there: half a pixel for the picking, and the surface's own deviation or else a
    /// pixel. Without cameras, the length of an edge stands for the pixel.
    [[nodiscard]] double deviationAt(Vec3d point) const;
    /// Of a length, as a share of it: the scale's, and the bend that a lens known to one pixel leaves.
    [[nodiscard]] double lengthDeviation() const;
};

}  // namespace maquette::measure
