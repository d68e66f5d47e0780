#pragma once

#include <optional>

#include "core/base/similarity.h"
#include "core/geo/crs.h"
#include "core/geo/reference_system.h"
#include "core/geo/utm.h"

namespace maquette::geo {

/// The Cartesian frame that touches a map at one place: there it has the map's axes and the map's scale, and
/// further out the earth curves away under it. On a site's own grid it is that grid. For one thread at a
/// time.
class TangentFrame {
public:
    /// Without `isCurved` it is the map itself, less the origin.
    TangentFrame(const Crs& crs, Vec3d origin, bool isCurved = true);

    [[nodiscard]] Vec3d fromMap(Vec3d position) const;
    [[nodiscard]] Vec3d toMap(Vec3d point) const;
    /// Longitude, latitude and height on the map's datum, and back. These require a place on the earth.
    [[nodiscard]] Vec3d placeOf(Vec3d point) const;
    [[nodiscard]] Vec3d pointAt(Vec3d place) const;

    [[nodiscard]] bool isOnEarth() const { return zone_ || system_; }
    /// The ground's metres in one of its units.
    [[nodiscard]] double unitM() const { return earthFromFrame_.scale; }
    /// From another frame on the same map.
    [[nodiscard]] Similarity from(const TangentFrame& other) const;

private:
    [[nodiscard]] Vec3d placeOnMap(Vec3d position) const;
    [[nodiscard]] Vec3d positionOnMap(Vec3d place) const;

    Vec3d origin_;
    bool isCurved_ = false;
    std::optional<UtmZone> zone_;  ///< These need no database.
    std::optional<ReferenceSystem> system_;
    Ellipsoid ellipsoid_;
    Similarity earthFromFrame_;
};

/// An origin near that position, whose height is never -0.
[[nodiscard]] inline Vec3d inWholeMetres(Vec3d position) {
    return {std::round(position.x), std::round(position.y), std::round(position.z) + 0.0};
}

/// The nearest similarity to a map whose unit steps are these. One that keeps areas has two scales, and axes
/// that are not quite square.
[[nodiscard]] Similarity earthFromSteps(Vec3d alongX, Vec3d alongY, Vec3d up, Vec3d origin);

}  // namespace maquette::geo
