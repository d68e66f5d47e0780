#pragma once

#include "core/base/disjoint_sets.h"
#include "core/stereo/sky.h"

// All but the last work on a coarse scale, where noise and JPEG's blocks have been averaged away.
namespace maquette::stereo {

/// A connected stretch of pixels that look like sky.
struct SkyPatch {
    int pixels, withDepth, onEdge;
};

inline constexpr int kNotSky = -1;

/// Starts each pixel that is smooth, blue or white, and above the horizon, as a patch of its own.
struct StartSky {
    Pinhole camera;
    Vec3f up;  ///< In the camera's frame.
    ImageView<const Texel> texels;
    ImageView<int> parents;

    static MAQUETTE_HD bool hasSkyColor(Texel texel) {
        const float grey = float(lumaOf(texel)) / kLumaScale;
        const int blueOverRed = 2 * (blueOf(texel) - redOf(texel));
        return (grey > 70 && blueOverRed > 24) || (grey > 190 && blueOverRed > -8) || grey > 240;
    }

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kMaxStep = 5, kLowestElevation = -0.03f;
        const Texel texel = texels(x, y);
        const auto isAlike = [&](int dx, int dy) {
            const Texel other = texels.clamped(x + dx, y + dy);
            return other == 0 || colorDistance(texel, other) <= kMaxStep;
        };
        const bool looksLikeSky = hasSkyColor(texel) &&
                                  dot(normalized(camera.ray(x, y)), up) > kLowestElevation &&
                                  isAlike(-1, 0) && isAlike(1, 0) && isAlike(0, -1) && isAlike(0, 1);
        parents(x, y) = looksLikeSky ? y * parents.width + x : kNotSky;
    }
};

struct JoinSky {
    int width;
    DisjointSets forest;

    MAQUETTE_HD void operator()(int x, int y) const {
        const auto isCandidate = [this](int at) {
            return *static_cast<volatile int*>(&forest.parents[at]) != kNotSky;
        };
        const int pixel = y * width + x;
        if (!isCandidate(pixel)) return;
        if (x > 0 && isCandidate(pixel - 1)) forest.join(pixel, pixel - 1);
        if (y > 0 && isCandidate(pixel - width)) forest.join(pixel, pixel - width);
    }
};

struct MeasureSky {
    ImageView<const Texel> texels;
    ImageView<const float> depth;
    int shrink;  ///< The pixels of `depth` along one of `texels`.
    DisjointSets forest;
    Span<SkyPatch> patches;

    MAQUETTE_HD void operator()(int x, int y) const {
        const int pixel = y * texels.width + x;
        if (forest.parents[pixel] == kNotSky) return;
        SkyPatch& patch = patches[forest.rootOf(pixel)];
        fetchAdd(patch.pixels, 1);
        if (depth.clamped(x * shrink + shrink / 2, y * shrink + shrink / 2) > 0) fetchAdd(patch.withDepth, 1);
        // Undistortion can leave a masked margin, which is an edge too.
        const auto isOutside = [&](int dx, int dy) {
            return !texels.contains(x + dx, y + dy) || texels(x + dx, y + dy) == 0;
        };
        if (isOutside(-1, 0) || isOutside(1, 0) || isOutside(0, -1) || isOutside(0, 1))
            fetchAdd(patch.onEdge, 1);
    }
};

/// A painted wall has a grain, which gives depths all over it; sky has them only along the skyline.
struct JudgeSky {
    DisjointSets forest;
    Span<const SkyPatch> patches;
    Span<std::uint8_t> isSky;

    MAQUETTE_HD void operator()(int pixel) const {
        isSky[pixel] = 0;
        if (forest.parents[pixel] == kNotSky) return;
        const SkyPatch patch = patches[forest.rootOf(pixel)];
        isSky[pixel] =
            patch.onEdge > 0 && patch.pixels > isSky.count() / 300 && 4 * patch.withDepth < patch.pixels;
    }
};

/// At full size, a pixel is sky if it has the colour of sky nearby. That carries the mark up to the skyline.
struct MarkSky {
    ImageView<const Texel> texels, coarseTexels;
    ImageView<const std::uint8_t> isSky;
    int shrink;
    ImageView<float> depth;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kReach = 3;
        constexpr float kMaxDistance = 20;
        for (int row = y / shrink - kReach; row <= y / shrink + kReach; row += kReach)
            for (int column = x / shrink - kReach; column <= x / shrink + kReach; column += kReach)
                if (isSky.clamped(column, row) != 0 &&
                    colorDistance(texels(x, y), coarseTexels.clamped(column, row)) < kMaxDistance)
                    depth(x, y) = kSkyDepth;
    }
};

}  // namespace maquette::stereo
