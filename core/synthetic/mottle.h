#pragma once

#include "core/base/random.h"
#include "core/synthetic/material.h"

// A material's noise, for both back ends.
namespace maquette::synthetic {

inline constexpr int kMaxOctaves = 12;
inline constexpr std::uint32_t kStrideX = 0x8da6b343U, kStrideY = 0xd8163841U, kStrideZ = 0xcb1ab31fU;

MAQUETTE_HD int floorOf(float value) {
    return int(value) - (value < float(int(value)) ? 1 : 0);
}

MAQUETTE_HD float ease(float t) {
    return t * t * (3 - 2 * t);
}

MAQUETTE_HD float ramp(float value) {
    return clampTo(value, 0.0f, 1.0f);
}

/// Two independent numbers in [-1, 1).
MAQUETTE_HD Vec2f latticeValues(std::uint32_t key) {
    const std::uint32_t bits = scramble(key);
    return {float(std::int16_t(bits)) * 0x1p-15f, float(std::int16_t(bits >> 16)) * 0x1p-15f};
}

/// Two channels of value noise on the unit lattice.
MAQUETTE_HD Vec2f noise(Vec3f p) {
    const int x = floorOf(p.x), y = floorOf(p.y), z = floorOf(p.z);
    const float s = ease(p.x - float(x)), t = ease(p.y - float(y)), u = ease(p.z - float(z));
    const auto row = [s](std::uint32_t key) {
        return latticeValues(key) * (1 - s) + latticeValues(key + kStrideX) * s;
    };
    const auto layer = [&](std::uint32_t key) { return row(key) * (1 - t) + row(key + kStrideY) * t; };
    const std::uint32_t key = x * kStrideX + y * kStrideY + z * kStrideZ;
    return layer(key) * (1 - u) + layer(key + kStrideZ) * u;
}

struct Mottle {
    Vec3f color;
    float brightness = 1;
};

/// Without the detail that a pixel `footprint` wide would alias.
MAQUETTE_HD Mottle mottleAt(const Material& material, Vec3f point, float footprint) {
    // Each octave's lattice is turned against the last, so that no direction stands out.
    const Mat3f turn{{{0.36f, 0.48f, -0.8f}, {-0.8f, 0.6f, 0}, {0.48f, 0.64f, 0.6f}}};
    Vec3f p = point / material.grain;
    float pixelsPerCell = material.grain / footprint, brightness = 1, flecks = 0;
    for (int octave = 0; octave < kMaxOctaves && pixelsPerCell > 1; ++octave) {
        p = turn * p + Vec3f{3.1f, 7.7f, 5.3f};
        const Vec2f value = noise(p);
        const float presence = ramp(pixelsPerCell - 1) * material.contrast;
        brightness += 0.13f * presence * value.x;
        flecks += 0.45f * presence * ramp((value.y - 0.42f) * minOf(0.4f * pixelsPerCell, 8.0f));
        p *= 2;
        pixelsPerCell /= 2;
    }
    return {material.color + (material.accent - material.color) * minOf(flecks, 1.0f), brightness};
}

}  // namespace maquette::synthetic
