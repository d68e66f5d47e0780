#include "core/geo/crs.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/geo/reference_system.h"
#include "core/geo/utm.h"

namespace maquette::geo {
namespace {

/// A map's metre is within this share of the ground's, where the map is meant for measuring on.
constexpr double kLargestScaleError = 0.003;

/// A small step along each axis shows whether they are metres to the east and to the north.
bool isTrueAt(const ReferenceSystem& system, Vec2d position) {
    if (system.kind() != ReferenceSystem::Kind::Projected || system.unitM() != 1) return false;
    const Vec2d place = system.degreesOf(position);
    const UtmZone zone = UtmZone::at(place.y, place.x);
    const auto step = [&](Vec2d along) {
        const Vec2d next = system.degreesOf(position + along);
        return zone.project(next.y, next.x) - zone.project(place.y, place.x);
    };
    const Vec2d alongX = step({1, 0}), alongY = step({0, 1});
    return alongX.x > 0 && alongY.y > 0 && std::abs(norm(alongX) - 1) < kLargestScaleError &&
           std::abs(norm(alongY) - 1) < kLargestScaleError;
}

}  // namespace

Crs convertToMetres(const std::string& definition, std::vector<Vec3d>& points, const std::string& subject) {
    const ReferenceSystem own(ProjContext(), definition, subject, "bad_control");
    for (Vec3d& point : points) point.z *= own.heightUnitM();
    if (own.kind() == ReferenceSystem::Kind::SiteGrid) {
        for (Vec3d& point : points) point = {point.x * own.unitM(), point.y * own.unitM(), point.z};
        return {kSiteGrid, spelledOut(kSiteGrid), definition};
    }
    std::vector<Vec2d> places;
    for (const Vec3d& point : points) {
        const Vec2d place = places.emplace_back(own.degreesOf({point.x, point.y}));
        if (!(std::abs(place.x) <= 360 && std::abs(place.y) <= 90))
            throw Error(
                {.code = "bad_control",
                 .subject = subject,
                 .cause = fmt::format("{} {} is no place in \"{:.80}\"", point.x, point.y, definition),
                 .remedy = "Give the easting or the longitude first, and check the first line."});
    }
    const bool isKept = isTrueAt(own, {points.at(0).x, points.at(0).y});
    ReferenceSystem metric = isKept ? own : own.inUtm(places.front());
    if (own.heightUnitM() != 1) metric = metric.withUnknownHeights(true);
    for (std::size_t i = 0; !isKept && i < points.size(); ++i) {
        // The projection ends a quarter of the way round the earth. A wrong point must stay finite, to be
        // found wrong.
        constexpr double kReachDeg = 60;
        const double aside = clampTo(std::remainder(places[i].x - places[0].x, 360), -kReachDeg, kReachDeg);
        const Vec2d position = metric.positionOf({places[0].x + aside, places[i].y});
        points[i] = {position.x, position.y, points[i].z};
    }
    const MapSystem system = metric.described();
    const std::string spelled = spelledOut(definition);
    if (isKept && own.heightUnitM() == 1)
        return {spelled.starts_with("EPSG:") ? spelled : definition, system.wkt, definition};
    return {system.epsg != 0 ? system.name : system.wkt, system.wkt, definition};
}

}  // namespace maquette::geo
