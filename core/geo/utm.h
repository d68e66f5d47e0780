#pragma once

#include <optional>
#include <string>

#include "core/base/vec.h"

namespace maquette::geo {

/// A zone of the Universal Transverse Mercator projection of WGS 84.
struct UtmZone {
    int number = 31;
    bool north = true;

    [[nodiscard]] static UtmZone at(double latitudeDeg, double longitudeDeg);
    /// The zone that has this `code`, if any.
    [[nodiscard]] static std::optional<UtmZone> named(const std::string& code);

    /// Easting and northing in metres. It also serves some way beyond the zone's edges. This alone needs
    /// PROJ, though not its database, and throws the Error `missing_library`. Only a thread's first call for
    /// a zone is slow.
    [[nodiscard]] Vec2d project(double latitudeDeg, double longitudeDeg) const;
    /// Longitude and latitude.
    [[nodiscard]] Vec2d degreesOf(Vec2d position) const;
    /// Such as "EPSG:32617".
    [[nodiscard]] std::string code() const;
    [[nodiscard]] int epsg() const { return (north ? 32600 : 32700) + number; }
    [[nodiscard]] std::string title() const;
    [[nodiscard]] std::string wkt() const;
};

/// Metres east and north from one place to another, without PROJ. Over a few kilometres it is good to 1 %.
[[nodiscard]] Vec2d roughOffsetM(double fromLatitudeDeg, double fromLongitudeDeg, double latitudeDeg,
                                 double longitudeDeg);

}  // namespace maquette::geo
