#include "core/geo/ellipsoid.h"

namespace maquette::geo {

Vec3d Ellipsoid::pointAt(Vec3d place) const {
    const double eccentricity2 = flattening * (2 - flattening), sine = std::sin(radians(place.y));
    const double normalM = radiusM / std::sqrt(1 - eccentricity2 * sine * sine);
    const double fromAxis = (normalM + place.z) * std::cos(radians(place.y));
    return {fromAxis * std::cos(radians(place.x)), fromAxis * std::sin(radians(place.x)),
            (normalM * (1 - eccentricity2) + place.z) * sine};
}

// Each round gains two digits, from a start that is exact on the ellipsoid itself.
Vec3d Ellipsoid::placeOf(Vec3d point) const {
    const double eccentricity2 = flattening * (2 - flattening), fromAxis = std::hypot(point.x, point.y);
    double rise = point.z / (1 - eccentricity2), sine = 0, normalM = radiusM;
    for (int round = 0; round < 5; ++round) {
        sine = rise / std::hypot(fromAxis, rise);
        normalM = radiusM / std::sqrt(1 - eccentricity2 * sine * sine);
        rise = point.z + eccentricity2 * normalM * sine;
    }
    return {std::atan2(point.y, point.x) / radians(1.0), std::atan2(rise, fromAxis) / radians(1.0),
            std::hypot(fromAxis, rise) - normalM};
}

Mat3d Ellipsoid::eastNorthUp(Vec3d place) {
    const double longitude = radians(place.x), latitude = radians(place.y);
    const Vec3d east{-std::sin(longitude), std::cos(longitude), 0},
        up{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
           std::sin(latitude)};
    return {{east, cross(up, east), up}};
}

}  // namespace maquette::geo
