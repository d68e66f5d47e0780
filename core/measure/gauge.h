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
    double spreadPx = 0.5;      ///< Of a spot's place across the surface.
    double bendDeviation = 0;   ///< As a share of any length: how far the model's shape is stretched or bent.
    bool isDoubtful = false;    ///< The model has failed a test, so none of these can be relied on.

    /// Takes `spreadPx` and `bendDeviation` from a solve of photos, with its tie points.
    void judge(const SparseModel& solved);
    /// Of the model there: the surface's own deviation or else a pixel, and the spread across it. Without
    /// cameras, the length of an edge stands for the pixel.
    [[nodiscard]] double deviationAt(Vec3d point) const;
    /// Of a click there. It is no better than the screen allowed, nor than the photos' pixels do.
    [[nodiscard]] double clickDeviationAt(Vec3d point, double onScreen) const;
    /// Of a length, as a share of it: the scale's and the bend.
    [[nodiscard]] double lengthDeviation() const;
    /// The typical length of an edge, or the distance between neighbouring points.
    [[nodiscard]] double spacing() const;
};

}  // namespace maquette::measure
