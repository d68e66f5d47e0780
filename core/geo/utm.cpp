#include "core/geo/utm.h"

#include <fmt/core.h>

#include <map>

#include "core/base/error.h"
#include "core/geo/proj_context.h"

namespace maquette::geo {
namespace {

int centralMeridianDeg(const UtmZone& zone) {
    return 6 * zone.number - 183;
}

class Projection {
public:
    explicit Projection(const UtmZone& zone) {
        // The projection needs no data files, and finding PROJ's database would double the time to start.
        const char* const nowhere = "/dev/null";
        MAQUETTE_PROJ(proj_context_set_search_paths)(context_.get(), 1, &nowhere);
        operation_ = context_.create(
            fmt::format("+proj=utm +ellps=WGS84 +zone={}{}", zone.number, zone.north ? "" : " +south"));
        require(operation_ != nullptr, "a UTM zone has a number from 1 to 60");
    }

    [[nodiscard]] Vec2d operator()(double latitudeDeg, double longitudeDeg) const {
        const PJ_COORD place =
            transform_(operation_.get(), PJ_FWD, {{radians(longitudeDeg), radians(latitudeDeg), 0, 0}});
        return {place.xy.x, place.xy.y};
    }
    [[nodiscard]] Vec2d degreesOf(Vec2d position) const {
        const PJ_COORD place = transform_(operation_.get(), PJ_INV, {{position.x, position.y, 0, 0}});
        return Vec2d{place.xy.x, place.xy.y} / radians(1.0);
    }

private:
    ProjContext context_;
    std::shared_ptr<PJ> operation_;
    decltype(&proj_trans) transform_ = MAQUETTE_PROJ(proj_trans);
};

const Projection& projectionOf(const UtmZone& zone) {
    thread_local std::map<int, Projection> projections;
    return projections.try_emplace(zone.epsg(), zone).first->second;
}

}  // namespace

std::optional<UtmZone> UtmZone::named(const std::string& code) {
    for (int number = 1; number <= 60; ++number)
        for (const UtmZone zone : {UtmZone{number, true}, UtmZone{number, false}})
            if (zone.code() == code) return zone;
    return {};
}

UtmZone UtmZone::at(double latitudeDeg, double longitudeDeg) {
    return {clampTo(int(std::floor(longitudeDeg / 6)) + 31, 1, 60), latitudeDeg >= 0};
}

Vec2d UtmZone::project(double latitudeDeg, double longitudeDeg) const {
    // The projection ends near 80° from its meridian. A wrong position must stay finite, to be found wrong.
    constexpr double kReachDeg = 70;
    const double meridian = centralMeridianDeg(*this);
    const double offset = clampTo(std::remainder(longitudeDeg - meridian, 360), -kReachDeg, kReachDeg);
    return projectionOf(*this)(latitudeDeg, meridian + offset);
}

Vec2d UtmZone::degreesOf(Vec2d position) const {
    return projectionOf(*this).degreesOf(position);
}

std::string UtmZone::title() const {
    return fmt::format("WGS 84 / UTM zone {}{}", number, north ? 'N' : 'S');
}

std::string UtmZone::code() const {
    return fmt::format("EPSG:{}", epsg());
}

// PROJ would need its database to write the names and codes.
std::string UtmZone::wkt() const {
    return fmt::format(
        R"(PROJCS["{}",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
        R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]],)"
        R"(PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",{}],)"
        R"(PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],PARAMETER["false_northing",{}],)"
        R"(UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH],AUTHORITY["EPSG","{}"]])",
        title(), centralMeridianDeg(*this), north ? 0 : 10'000'000, epsg());
}

Vec2d roughOffsetM(double fromLatitudeDeg, double fromLongitudeDeg, double latitudeDeg, double longitudeDeg) {
    constexpr double kMetresPerDegree = 111'000;
    const double east =
        std::remainder(longitudeDeg - fromLongitudeDeg, 360) * std::cos(radians(fromLatitudeDeg));
    return Vec2d{east, latitudeDeg - fromLatitudeDeg} * kMetresPerDegree;
}

}  // namespace maquette::geo
