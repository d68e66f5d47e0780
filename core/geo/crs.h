#pragma once

#include <string>
#include <vector>

#include "core/base/vec.h"

namespace maquette::geo {

/// A coordinate reference system in which x, y and z are metres to the east, to the north and up.
struct Crs {
    std::string name;  ///< An EPSG code where it has one.
    std::string wkt;
    /// The definition of the system that the survey came in, which has the same datum. Empty for the photos'
    /// own GPS.
    std::string surveyed;
};

/// The name of a site's own grid in metres, which is flat and has no place on the earth.
inline constexpr const char* kSiteGrid = "local";

/// Brings surveyed points into such a system: their own if it is one, or else their UTM zone on their own
/// datum. `definition` is that of a `ReferenceSystem`; x is the easting or the longitude. Heights are in its
/// vertical unit or, without one, in feet if the other two are and else in metres. Throws the Errors
/// `bad_control`, about `subject`, and `missing_library`.
[[nodiscard]] Crs convertToMetres(const std::string& definition, std::vector<Vec3d>& points,
                                  const std::string& subject);

}  // namespace maquette::geo
