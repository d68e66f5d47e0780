#include "core/synthetic/material.h"

#include "core/base/random.h"

namespace maquette::synthetic {
namespace {

constexpr int kMaxOctaves = 12;
constexpr std::uint32_t kStrideX = 0x8da6b343U, kStrideY = 0xd8163841U, kStrideZ = 0xcb1ab31fU;

int floorOf(float value) {
    return int(value) - (value < float(int(value)) ? 1 : 0);
}

float ease(float t) {
    return t * t * (3 - 2 * t);
}

float ramp(float value) {
    return clampTo(value, 0.0f, 1.0f);
}

/// Two independent numbers in [-1, 1).
Vec2f latticeValues(std::uint32_t key) {
    const std::uint32_t bits = scramble(key);
    return {float(std::int16_t(bits)) * 0x1p-15f, float(std::int16_t(bits >> 16)) * 0x1p-15f};
}

/// Two channels of value noise on the unit lattice.
Vec2f noise(Vec3f p) {
    const int x = floorOf(p.x), y = floorOf(p.y), z = floorOf(p.z);
    const float s = ease(p.x - float(x)), t = ease(p.y - float(y)), u = ease(p.z - float(z));
    const auto row = [s](std::uint32_t key) {
        return latticeValues(key) * (1 - s) + latticeValues(key + kStrideX) * s;
    };
    const auto layer = [&](std::uint32_t key) { return row(key) * (1 - t) + row(key + kStrideY) * t; };
    const std::uint32_t key = x * kStrideX + y * kStrideY + z * kStrideZ;
    return layer(key) * (1 - u) + layer(key + kStrideZ) * u;
}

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
    // Each octave's lattice is turned against the last, so that no direction stands out.
    constexpr Mat3f kTurn{{{0.36f, 0.48f, -0.8f}, {-0.8f, 0.6f, 0}, {0.48f, 0.64f, 0.6f}}};
    Vec3f p = point.as<float>() / material.grain;
    float pixelsPerCell = material.grain / footprint, brightness = 1, flecks = 0;
    for (int octave = 0; octave < kMaxOctaves && pixelsPerCell > 1; ++octave) {
        p = kTurn * p + Vec3f{3.1f, 7.7f, 5.3f};
        const Vec2f value = noise(p);
        const float presence = ramp(pixelsPerCell - 1) * material.contrast;
        brightness += 0.13f * presence * value.x;
        flecks += 0.45f * presence * ramp((value.y - 0.42f) * minOf(0.4f * pixelsPerCell, 8.0f));
        p *= 2;
        pixelsPerCell /= 2;
    }
    if (material.block.x > 0) {
        const auto seed = std::uint32_t(std::int64_t(1e4 * dot(shape.shapeFromWorld.translation, {1, 3, 7})));
        brightness *= masonry(unwrap(shape, point, normal), material.block, footprint, seed);
    }
    return (material.color + (material.accent - material.color) * minOf(flecks, 1.0f)) * brightness;
}

}  // namespace maquette::synthetic
