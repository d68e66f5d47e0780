#pragma once

#include <string>

#include "core/base/geometry.h"

namespace maquette::measure {

/// Where a plane cuts a mesh.
struct Section {
    /// A point (u, v) of the plane lies at `start + along * u + up * v`.
    Vec3d start, along, up;
    std::vector<std::vector<Vec2d>> lines;  ///< A closed one ends where it starts.

    [[nodiscard]] Vec3d place(Vec2d point) const { return start + along * point.x + up * point.y; }
    [[nodiscard]] double length() const;
};

/// Two points give the upright cut between them, in which v is the height. Three give the whole of their
/// plane, with u from the first towards the second. They must span a plane.
[[nodiscard]] Section sectionOf(const Geometry& mesh, const std::vector<Vec3d>& points);

/// A row for each point: its line, its place in the plane, and its coordinates with `origin` added.
[[nodiscard]] std::string sectionCsv(const Section& section, Vec3d origin);
/// The profile as flat polylines, in DXF R12.
[[nodiscard]] std::string sectionDxf(const Section& section, Vec3d origin, bool isInMetres);

}  // namespace maquette::measure
