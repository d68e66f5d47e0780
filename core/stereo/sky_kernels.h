#pragma once

#include "core/base/disjoint_sets.h"
#include "core/stereo/sky.h"

// All but the last work on a coarse scale, where noise and JPEG's blocks have been averaged away.
namespace maquette::stereo {

/// A connected stretch of smooth pixels.
struct SkyPatch {
    int pixels, likeSky, belowHorizon, withDepth, onEdge;
};

inline constexpr int kNotSky = -1;

/// Tells the pixels that could be sky by themselves: blue or white, and above the horizon.
struct SkyLook {
    Pinhole camera;
    Vec3f up;  ///< In the camera's frame.
    ImageView<const Texel> texels;

    MAQUETTE_HD bool isBelowHorizon(int x, int y) const {
        constexpr float kLowestElevation = -0.03f;  // About 2°, since up is only estimated.
        return dot(normalized(camera.ray(x, y)), up) <= kLowestElevation;
    }
    MAQUETTE_HD bool operator()(int x, int y) const {
        // In grey levels: a clear sky is blue, a clouded one light and not warm, and a burnt one has no hue.
        constexpr float kDarkestClear = 70, kDarkestCloud = 190, kBurnt = 240;
        constexpr int kClearBlue = 24, kCloudBlue = -8;
        const Texel texel = texels(x, y);
        const float grey = float(lumaOf(texel)) / kLumaScale;
        const int blueOverRed = 2 * (blueOf(texel) - redOf(texel));
        return ((grey > kDarkestClear && blueOverRed > kClearBlue) ||
                (grey > kDarkestCloud && blueOverRed > kCloudBlue) || grey > kBurnt) &&
               !isBelowHorizon(x, y);
    }
};

/// Starts each smooth pixel as a patch of its own.
struct StartSky {
    ImageView<const Texel> texels;
    ImageView<int> parents;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kMaxStep = 5;  // In grey levels; a sky shades more slowly.
        const Texel texel = texels(x, y);
        const auto isAlike = [&](int dx, int dy) {
            const Texel other = texels.clamped(x + dx, y + dy);
            return other == 0 || colorDistance(texel, other) <= kMaxStep;
        };
        const bool isSmooth =
            texel != 0 && isAlike(-1, 0) && isAlike(1, 0) && isAlike(0, -1) && isAlike(0, 1);
        parents(x, y) = isSmooth ? y * parents.width + x : kNotSky;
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
    SkyLook look;
    ImageView<const float> depth;
    int shrink;  ///< The pixels of `depth` along one of `texels`.
    DisjointSets forest;
    Span<SkyPatch> patches;

    MAQUETTE_HD void operator()(int x, int y) const {
        const ImageView<const Texel>& texels = look.texels;
        const int pixel = y * texels.width + x;
        if (forest.parents[pixel] == kNotSky) return;
        SkyPatch& patch = patches[forest.rootOf(pixel)];
        fetchAdd(patch.pixels, 1);
        if (look.isBelowHorizon(x, y)) fetchAdd(patch.belowHorizon, 1);
        const bool isLikeSky = look(x, y);
        if (isLikeSky) fetchAdd(patch.likeSky, 1);
        if (depth.clamped(x * shrink + shrink / 2, y * shrink + shrink / 2) > 0) fetchAdd(patch.withDepth, 1);
        // Undistortion can leave a masked margin, which is an edge too.
        const auto isOutside = [&](int dx, int dy) {
            return !texels.contains(x + dx, y + dy) || texels(x + dx, y + dy) == 0;
        };
        if (isLikeSky && (isOutside(-1, 0) || isOutside(1, 0) || isOutside(0, -1) || isOutside(0, 1)))
            fetchAdd(patch.onEdge, 1);
    }
};

/// A painted wall has a grain, which gives depths all over it; sky has them only along the skyline. And a
/// wall's bright top fades into the rest of it, down to below the horizon.
struct JudgeSky {
    SkyLook look;
    DisjointSets forest;
    Span<const SkyPatch> patches;
    ImageView<std::uint8_t> isSky;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kSmallestPart = 300;  // Of the photo; a smaller patch may be any bright spot.
        const int pixel = y * isSky.width + x;
        isSky(x, y) = 0;
        if (forest.parents[pixel] == kNotSky || !look(x, y)) return;
        const SkyPatch patch = patches[forest.rootOf(pixel)];
        isSky(x, y) = patch.onEdge > 0 && patch.likeSky > patches.count() / kSmallestPart &&
                      4 * patch.withDepth < patch.pixels && 4 * patch.belowHorizon < patch.likeSky;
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
        constexpr float kMaxDistance = 20;  // In grey levels; wide, since a full-size pixel is noisy.
        for (int row = y / shrink - kReach; row <= y / shrink + kReach; row += kReach)
            for (int column = x / shrink - kReach; column <= x / shrink + kReach; column += kReach)
                if (isSky.clamped(column, row) != 0 &&
                    colorDistance(texels(x, y), coarseTexels.clamped(column, row)) < kMaxDistance)
                    depth(x, y) = kSkyDepth;
    }
};

}  // namespace maquette::stereo
