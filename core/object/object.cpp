#include "core/object/object.h"

#include "core/base/directions.h"
#include "core/base/statistics.h"
#include "core/sfm/upright.h"

namespace maquette {

void transform(FoundObject& object, const Similarity& newFromOld) {
    const auto moved = [&](Vec3f point) { return (newFromOld * point.as<double>()).as<float>(); };
    const auto scale = float(newFromOld.scale);
    for (std::vector<Vec3f>* points : {&object.points, &object.neighbours})
        std::ranges::transform(*points, points->begin(), moved);
    for (SupportPlane& plane : object.supports) {
        const Vec3f normal = newFromOld.rotation.as<float>() * plane.normal;
        plane = {normal,
                 dot(normal, moved(plane.normal * plane.offset)),
                 plane.tolerance * scale,
                 plane.sag / scale,
                 plane.reach * scale,
                 moved(plane.crown)};
    }
    object.cell *= scale;
    object.up = newFromOld.rotation * object.up;
}

void addSitting(FoundObject& object, const FoundObject& other) {
    object.points.insert(object.points.end(), other.points.begin(), other.points.end());
    object.supports.insert(object.supports.end(), other.supports.begin(), other.supports.end());
    object.cell = maxOf(object.cell, other.cell);
}

Similarity uprightFrameOf(const FoundObject& object) {
    constexpr double kStrayShare = 0.001;
    const Vec3d up = object.up, across = squareTo(up);
    const Mat3d rotation = grounding({}, across, cross(up, across), up).rotation;
    const auto along = [&](int axis, double share) {
        return quantile(object.points, share,
                        [&](Vec3f point) { return dot(rotation.rows[axis], point.as<double>()); });
    };
    const auto middle = [&](int axis) {
        return (along(axis, kStrayShare) + along(axis, 1 - kStrayShare)) / 2;
    };
    const bool stands = !object.supports.empty() && object.supports[0].sag == 0 &&
                        object.supports[0].normal == up.as<float>();
    return {1, rotation,
            -Vec3d{middle(0), middle(1), stands ? object.supports[0].offset : along(2, kStrayShare)}};
}

}  // namespace maquette
