#pragma once

#include "core/icp/depth_pyramid.h"

// The filters run over an image as one long row, which vectorises. What they wrap around the sides lands in
// the border that `MakeTexels` leaves empty.
namespace maquette::icp {

/// So far below 0 that every mean which includes it is negative too.
inline constexpr float kNoGrey = -1e9f;
inline constexpr int kFilterRadius = 3;

/// Depths that differ by more than this belong to different surfaces.
MAQUETTE_HD float edgeHeight(float depthM) {
    constexpr float kDeviations = 5;
    return kDeviations * depthNoise(depthM);
}

/// One direction of a bilateral filter.
struct SmoothDepth {
    const float* source;  ///< Readable for `kFilterRadius` strides on each side.
    float* target;
    int stride;

    MAQUETTE_HD void operator()(int i) const {
        const float centre = source[i], inverseRange = 1 / edgeHeight(centre);
        float sum = 0, weights = 1;
        const auto tap = [&](int offset, float nearness) {
            const float rise = source[i + offset * stride] - centre;
            const float weight = nearness * maxOf(1 - square(rise * inverseRange), 0.0f);
            sum += weight * rise;
            weights += weight;
        };
        const auto taps = [&](int offset, float nearness) {
            tap(-offset, nearness);
            tap(offset, nearness);
        };
        taps(1, 0.9f);
        taps(2, 0.65f);
        taps(kFilterRadius, 0.35f);
        target[i] = centre > 0 ? centre + sum / weights : 0;
    }
};

struct LoadGrey {
    Span<const Rgba8> color;
    float* grey;

    MAQUETTE_HD void operator()(int i) const { grey[i] = color[i].a == 0 ? kNoGrey : luma(color[i]); }
};

struct SmoothGrey {
    const float* source;  ///< Readable for a row and a pixel on each side.
    float* target;
    int width;

    MAQUETTE_HD float across(int i) const { return source[i - 1] + 2 * source[i] + source[i + 1]; }
    MAQUETTE_HD void operator()(int i) const {
        target[i] = (across(i - width) + 2 * across(i) + across(i + width)) / 16;
    }
};

/// A depth is the mean of four that lie on one surface, and otherwise unknown.
struct HalveLevel {
    const float *depth, *grey;
    int width;
    float *halfDepth, *halfGrey;

    MAQUETTE_HD void operator()(int x, int y) const {
        const int i = 2 * y * width + 2 * x, j = i + width, half = y * (width / 2) + x;
        const float low = minOf(minOf(depth[i], depth[i + 1]), minOf(depth[j], depth[j + 1]));
        const float high = maxOf(maxOf(depth[i], depth[i + 1]), maxOf(depth[j], depth[j + 1]));
        constexpr float kOneSurface = 0.05f;  // Of the depth.
        const bool whole = low > 0 && high - low < kOneSurface * low;
        halfDepth[half] = whole ? (depth[i] + depth[i + 1] + depth[j] + depth[j + 1]) / 4 : 0;
        halfGrey[half] = (grey[i] + grey[i + 1] + grey[j] + grey[j + 1]) / 4;
    }
};

struct MakeTexels {
    Pinhole camera;
    const float *depth, *grey;
    int reach;   ///< Normals come from the pixels this far away.
    int border;  ///< At least `reach`.
    Texel<float>* texels;

    /// On a plane, inverse depth is linear in the pixel's position; its two slopes give the normal.
    MAQUETTE_HD Vec3f normalAt(int x, int y, int i) const {
        const float z = depth[i], left = depth[i - reach], right = depth[i + reach];
        const float up = depth[i - reach * camera.width], down = depth[i + reach * camera.width];
        const float bend = maxOf(std::abs(left + right - 2 * z), std::abs(up + down - 2 * z));
        if (left * right * up * down <= 0 || bend > edgeHeight(z)) return {};
        const float scale = 0.5f / (float(reach) * left * right * up * down);
        const float slopeX = (left - right) * up * down * scale, slopeY = (up - down) * left * right * scale;
        const float atCentre =
            1 / z - slopeX * (float(x) + 0.5f - camera.cx) - slopeY * (float(y) + 0.5f - camera.cy);
        return -normalized(Vec3f{slopeX * camera.fx, slopeY * camera.fy, atCentre});
    }

    MAQUETTE_HD void operator()(int x, int y) const {
        const int width = camera.width, i = y * width + x;
        Texel<float> texel;
        if (minOf(minOf(x, y), minOf(width - 1 - x, camera.height - 1 - y)) >= border && depth[i] > 0) {
            texel.depth = depth[i];
            texel.normal = normalAt(x, y, i);
            if (grey[i] + grey[i - 1] + grey[i + 1] + grey[i - width] + grey[i + width] >= 0) {
                texel.grey = grey[i];
                texel.slope = Vec2f{grey[i + 1] - grey[i - 1], grey[i + width] - grey[i - width]} * 0.5f;
                texel.hasColor = 1;
            }
        }
        texels[i] = texel;
    }
};

}  // namespace maquette::icp
