#pragma once

#include "core/base/splat.h"

// Real spherical harmonics, in the order and with the signs that splat files have.
namespace maquette::splat {

inline constexpr float kConstantHarmonic = 0.28209479f, kMidGrey = 0.5f;
inline constexpr int kQuarters = SplatColor::kTerms / 4;

/// The terms from `4 * quarter` on, for a unit direction.
MAQUETTE_HD Vec4f harmonicsOf(Vec3f direction, int quarter) {
    const float x = direction.x, y = direction.y, z = direction.z, xx = x * x, yy = y * y, zz = z * z;
    if (quarter == 0) return {kConstantHarmonic, -0.48860251f * y, 0.48860251f * z, -0.48860251f * x};
    if (quarter == 1)
        return {1.09254843f * x * y, -1.09254843f * y * z, 0.31539157f * (3 * zz - 1), -1.09254843f * x * z};
    if (quarter == 2)
        return {0.54627422f * (xx - yy), 0.59004359f * y * (yy - 3 * xx), 2.89061144f * x * y * z,
                0.45704580f * y * (1 - 5 * zz)};
    return {0.37317633f * z * (5 * zz - 3), 0.45704580f * x * (1 - 5 * zz), 1.44530572f * z * (xx - yy),
            0.59004359f * x * (3 * yy - xx)};
}

/// Four terms of a channel, which the device moves in one access.
MAQUETTE_HD const Vec4f& quarterOf(const SplatColor& color, int channel, int quarter) {
    return reinterpret_cast<const Vec4f*>(color.terms[channel])[quarter];
}
MAQUETTE_HD Vec4f& quarterOf(SplatColor& color, int channel, int quarter) {
    return reinterpret_cast<Vec4f*>(color.terms[channel])[quarter];
}

/// `direction` leads from the camera to the splat.
MAQUETTE_HD Vec3f colorSeen(const SplatColor& color, Vec3f direction) {
    Vec3f sum{kMidGrey, kMidGrey, kMidGrey};
    MAQUETTE_UNROLL
    for (int quarter = 0; quarter < kQuarters; ++quarter) {
        const Vec4f basis = harmonicsOf(direction, quarter);
        const auto part = [&](int channel) {
            const Vec4f terms = quarterOf(color, channel, quarter);
            return dot(basis.xyz(), terms.xyz()) + basis.w * terms.w;
        };
        sum += Vec3f{part(0), part(1), part(2)};
    }
    return highest(sum, Vec3f{});
}

MAQUETTE_HD SplatColor plainColor(Vec3f color) {
    SplatColor result;
    MAQUETTE_UNROLL
    for (int channel = 0; channel < 3; ++channel)
        result.terms[channel][0] = (color[channel] - kMidGrey) / kConstantHarmonic;
    return result;
}

}  // namespace maquette::splat
