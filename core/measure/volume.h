#pragma once

#include "core/base/geometry.h"
#include "core/base/rigid.h"

namespace maquette::measure {

/// A closed path, on the plane that it spans.
struct Outline {
    Rigid3d planeFromModel;  ///< Seen from that frame's z, the corners run anticlockwise.
    std::vector<Vec2d> corners;
    double area = 0;
    double unevenness = 0;  ///< The deviation of its points from the plane.
    bool crossesItself = false;
};
/// Requires three points or more.
[[nodiscard]] Outline outlineOf(const std::vector<Vec3d>& points);

/// What lies between a mesh and an outline's plane, within the outline. "Above" is the side that it faces.
struct Heap {
    double above = 0, below = 0;
    double surfaceArea = 0;
    double coveredArea = 0;  ///< Of the outline. What faces the other way counts against it.
    double height = 0;       ///< The farthest from the plane.
};
/// Exact for the mesh, overhangs included.
[[nodiscard]] Heap heapWithin(const Geometry& mesh, const Outline& outline);

/// A whole mesh, with a lid on each opening.
struct Body {
    double area = 0, volume = 0;  ///< The area is without the lids.
    int openings = 0;
    double rimLength = 0;
    double lidDeviation = 0;  ///< The volume that other lids could as well add or take.
};
[[nodiscard]] Body bodyOf(const Geometry& mesh);

}  // namespace maquette::measure
