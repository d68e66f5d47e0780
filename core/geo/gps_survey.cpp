#include "core/geo/gps_survey.h"

#include "core/base/statistics.h"
#include "core/geo/utm.h"

namespace maquette {
namespace {

/// A position is plainly wrong this many times as far from the others as is typical, but not within `kNearM`.
constexpr double kFarFactor = 20, kNearM = 500;

bool hasFix(const PhotoInfo& info) {
    return info.gps && (std::abs(info.gps->latitudeDeg) > 1e-6 || std::abs(info.gps->longitudeDeg) > 1e-6);
}

Vec2d roughOffsetM(const GpsPosition& from, const GpsPosition& to) {
    return geo::roughOffsetM(from.latitudeDeg, from.longitudeDeg, to.latitudeDeg, to.longitudeDeg);
}

GpsPosition middleOf(const std::vector<PhotoInfo>& infos) {
    std::vector<double> latitudes, longitudes;
    for (const PhotoInfo& info : infos) {
        if (!hasFix(info)) continue;
        latitudes.push_back(info.gps->latitudeDeg);
        longitudes.push_back(info.gps->longitudeDeg);
    }
    return {median(latitudes), median(longitudes)};
}

}  // namespace

Survey gpsSurvey(const std::vector<std::string>& names, const std::vector<PhotoInfo>& infos,
                 std::vector<Warning>& warnings, GpsPlane plane) {
    const GpsPosition middle = middleOf(infos);
    std::vector<double> distances;
    for (const PhotoInfo& info : infos)
        if (hasFix(info)) distances.push_back(norm(roughOffsetM(middle, *info.gps)));
    const double reach = maxOf(kNearM, kFarFactor * median(distances));
    const geo::UtmZone zone = geo::UtmZone::at(middle.latitudeDeg, middle.longitudeDeg);

    Survey survey{.photoNames = names, .gpsCrs = {zone.code(), zone.wkt()}};
    std::vector<std::string> atZero, farOff;
    for (int photo = 0; photo < int(names.size()); ++photo) {
        const std::optional<GpsPosition>& gps = infos[photo].gps;
        if (!gps) continue;
        if (!hasFix(infos[photo]) || norm(roughOffsetM(middle, *gps)) > reach) {
            (hasFix(infos[photo]) ? farOff : atZero).push_back(names[photo]);
            continue;
        }
        const Vec2d place = plane == GpsPlane::Utm ? zone.project(gps->latitudeDeg, gps->longitudeDeg)
                                                   : roughOffsetM(middle, *gps);
        const double altitude = gps->altitudeM.value_or(0);  // Receivers without one also write 0.
        survey.fixes.push_back(
            {photo, {place.x, place.y, altitude}, altitude != 0, gps->acrossM, gps->heightM});
    }
    if (!atZero.empty()) warnings.push_back(badGpsWarning(atZero, "is 0, 0"));
    if (!farOff.empty()) warnings.push_back(badGpsWarning(farOff, "lies far from all the others"));
    return survey;
}

}  // namespace maquette
