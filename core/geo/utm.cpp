#include "core/geo/utm.h"

#include <fmt/core.h>

#include <array>

namespace maquette::geo {
namespace {

constexpr double kEquatorRadiusM = 6'378'137, kInverseFlattening = 298.257223563;
constexpr double kCentralScale = 0.9996;
constexpr int kFalseEastingM = 500'000, kSouthernFalseNorthingM = 10'000'000;

int centralMeridianDeg(const UtmZone& zone) {
    return 6 * zone.number - 183;
}

int epsgNumber(const UtmZone& zone) {
    return (zone.north ? 32600 : 32700) + zone.number;
}

}  // namespace

UtmZone UtmZone::at(double latitudeDeg, double longitudeDeg) {
    return {clampTo(int(std::floor(longitudeDeg / 6)) + 31, 1, 60), latitudeDeg >= 0};
}

// Krüger's series in the third flattening n; three terms are good to a millimetre.
Vec2d UtmZone::project(double latitudeDeg, double longitudeDeg) const {
    constexpr double n = 1 / (2 * kInverseFlattening - 1), n2 = n * n, n3 = n2 * n;
    constexpr std::array kTerms{n / 2 - 2 * n2 / 3 + 5 * n3 / 16, 13 * n2 / 48 - 3 * n3 / 5, 61 * n3 / 240};
    constexpr double kRadiusM = kCentralScale * kEquatorRadiusM / (1 + n) * (1 + n2 / 4 + n2 * n2 / 64);
    const double eccentricity = 2 * std::sqrt(n) / (1 + n);
    const double sine = std::sin(radians(clampTo(latitudeDeg, -89.999, 89.999)));
    const double longitude = radians(longitudeDeg - centralMeridianDeg(*this));
    const double tangent = std::sinh(std::atanh(sine) - eccentricity * std::atanh(eccentricity * sine));
    const Vec2d sphere{std::asinh(std::sin(longitude) / std::hypot(tangent, std::cos(longitude))),
                       std::atan2(tangent, std::cos(longitude))};
    Vec2d plane = sphere;
    for (int term = 0; term < int(kTerms.size()); ++term) {
        const Vec2d angle = sphere * (2.0 * (term + 1));
        plane += Vec2d{std::cos(angle.y) * std::sinh(angle.x), std::sin(angle.y) * std::cosh(angle.x)} *
                 kTerms[term];
    }
    return plane * kRadiusM + Vec2d{kFalseEastingM, north ? 0.0 : kSouthernFalseNorthingM};
}

std::string UtmZone::code() const {
    return fmt::format("EPSG:{}", epsgNumber(*this));
}

std::string UtmZone::wkt() const {
    return fmt::format(
        R"(PROJCS["WGS 84 / UTM zone {}{}",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",{},{}]],)"
        R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]],)"
        R"(PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",{}],)"
        R"(PARAMETER["scale_factor",{}],PARAMETER["false_easting",{}],PARAMETER["false_northing",{}],)"
        R"(UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH],AUTHORITY["EPSG","{}"]])",
        number, north ? 'N' : 'S', int(kEquatorRadiusM), kInverseFlattening, centralMeridianDeg(*this),
        kCentralScale, kFalseEastingM, north ? 0 : kSouthernFalseNorthingM, epsgNumber(*this));
}

}  // namespace maquette::geo
