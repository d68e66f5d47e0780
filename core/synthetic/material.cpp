#include "core/synthetic/material.h"

#include "core/synthetic/mottle.h"

namespace maquette::synthetic {
namespace {

/// Coordinates along the surface: across, then upward.
Vec2f unwrap(const Shape& shape, Vec3d point, Vec3d normal) {
    const Vec3f p = (shape.shapeFromWorld * point).as<float>();
    const Vec3f n = (shape.shapeFromWorld.rotation * normal).as<float>();
    if (shape.kind != ShapeKind::Sphere && std::abs(n.z) > 0.999f) return {p.x, p.y};
    if (shape.kind == ShapeKind::Sphere || shape.kind == ShapeKind::Cone)
        return {std::atan2(p.y, p.x) * float(shape.size.x), p.z};
    return {std::abs(n.x) > std::abs(n.y) ? p.y : p.x, p.z};
}

/// The brightness of blocks in staggered courses, each with its own tone, between darker joints.
float masonry(Vec2f place, Vec2f block, float footprint, std::uint32_t seed) {
    const float v = place.y / block.y;
    const int course = floorOf(v);
    const float u = place.x / block.x + latticeValues(seed + course * kStrideY).x;
    const int column = floorOf(u);
    const float toJoint = minOf((0.5f - std::abs(u - float(column) - 0.5f)) * block.x,
                                (0.5f - std::abs(v - float(course) - 0.5f)) * block.y);
    const float blur = 0.08f * block.y + footprint;
    const float joint = 1 - 0.035f * block.y / blur;
    const float tone = 1 + 0.16f * latticeValues(seed + course * kStrideY + column * kStrideX).y;
    const float brightness = joint + (tone - joint) * ease(ramp(toJoint / blur));
    return 1 + (brightness - 1) * ramp(0.5f * block.y / footprint - 0.5f);
}

}  // namespace

Vec3f albedo(const Material& material, const Shape& shape, Vec3d point, Vec3d normal, float footprint) {
    auto [color, brightness] = mottleAt(material, point.as<float>(), footprint);
    if (material.block.x > 0) {
        const auto seed = std::uint32_t(std::int64_t(1e4 * dot(shape.shapeFromWorld.translation, {1, 3, 7})));
        brightness *= masonry(unwrap(shape, point, normal), material.block, footprint, seed);
    }
    return color * brightness;
}

}  // namespace maquette::synthetic
