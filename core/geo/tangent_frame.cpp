#include "core/geo/tangent_frame.h"

namespace maquette::geo {

TangentFrame::TangentFrame(const Crs& crs, Vec3d origin, bool isCurved)
    : origin_(origin), earthFromFrame_{.translation = origin} {
    if (crs.wkt.empty() || crs.name == kSiteGrid) return;
    zone_ = UtmZone::named(crs.name);
    if (!zone_) ellipsoid_ = system_.emplace(ProjContext(), crs.wkt, crs.name, "bad_control").ellipsoid();
    constexpr double kStepM = 10;
    const auto pointAt = [&](Vec3d step) { return ellipsoid_.pointAt(placeOnMap(origin + step)); };
    const Vec3d alongX = (pointAt({kStepM, 0, 0}) - pointAt({-kStepM, 0, 0})) / (2 * kStepM),
                alongY = (pointAt({0, kStepM, 0}) - pointAt({0, -kStepM, 0})) / (2 * kStepM),
                up = Ellipsoid::eastNorthUp(placeOnMap(origin)).rows[2];
    earthFromFrame_ = earthFromSteps(alongX, alongY, up, pointAt({}));
    isCurved_ = isCurved;
}

Vec3d TangentFrame::placeOnMap(Vec3d position) const {
    const Vec2d level{position.x, position.y},
        degrees = zone_ ? zone_->degreesOf(level) : system_->degreesOf(level);
    return {degrees.x, degrees.y, position.z};
}

Vec3d TangentFrame::positionOnMap(Vec3d place) const {
    const Vec2d level = zone_ ? zone_->project(place.y, place.x) : system_->positionOf({place.x, place.y});
    return {level.x, level.y, place.z};
}

Vec3d TangentFrame::placeOf(Vec3d point) const {
    return isCurved_ ? ellipsoid_.placeOf(earthFromFrame_ * point) : placeOnMap(point + origin_);
}

Vec3d TangentFrame::pointAt(Vec3d place) const {
    if (!isCurved_) return positionOnMap(place) - origin_;
    return transposedTimes(earthFromFrame_.rotation,
                           ellipsoid_.pointAt(place) - earthFromFrame_.translation) /
           earthFromFrame_.scale;
}

Vec3d TangentFrame::fromMap(Vec3d position) const {
    if (isCurved_)
        if (const Vec3d point = pointAt(placeOnMap(position)); std::isfinite(norm(point))) return point;
    return position - origin_;
}

Vec3d TangentFrame::toMap(Vec3d point) const {
    return isCurved_ ? positionOnMap(placeOf(point)) : point + origin_;
}

Similarity TangentFrame::from(const TangentFrame& other) const {
    return inverse(earthFromFrame_) * other.earthFromFrame_;
}

Similarity earthFromSteps(Vec3d alongX, Vec3d alongY, Vec3d up, Vec3d origin) {
    const Vec3d y = normalized(cross(up, alongX + cross(alongY, up)));
    return {(norm(alongX) + norm(alongY)) / 2, transposed(Mat3d{{cross(y, up), y, up}}), origin};
}

}  // namespace maquette::geo
