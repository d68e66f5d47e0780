#pragma once

#include "core/base/directions.h"
#include "core/splat/growth.h"

namespace maquette::splat {

struct CloudSpans {
    Span<const Vec3f> positions, normals;
    Span<const Rgba8> colors;
    Span<const float> footprints;
};

/// Cells that are some pixels wide wherever they lie. Their sizes come in half octaves.
struct SeedCells {
    CloudSpans cloud;
    float sidePx = 1, leastFootprint = 0;

    MAQUETTE_HD int levelOf(int point) const {
        return int(std::rint(2 * std::log2(maxOf(cloud.footprints[point], leastFootprint))));
    }
    MAQUETTE_HD float sideOf(int point) const { return sidePx * std::exp2(0.5f * float(levelOf(point))); }
};

struct KeySeedCells {
    static constexpr int kAxisBits = 19, kKeyBits = 64;
    SeedCells cells;
    Span<std::uint64_t> keys;
    Span<std::uint32_t> points;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3f place = cells.cloud.positions[i] / cells.sideOf(i);
        auto key = std::uint64_t(cells.levelOf(i));
        for (int axis = 0; axis < 3; ++axis)
            key = key << kAxisBits |
                  (std::uint64_t(std::int64_t(std::floor(place[axis]))) & ((1U << kAxisBits) - 1));
        keys[i] = key;
        points[i] = i;
    }
};

/// A disc that faces along `normal`.
MAQUETTE_HD Splat discAt(Vec3f position, Vec3f normal, float deviation, float logit) {
    constexpr float kThickness = 0.3f;
    const Vec3f up = normalized(normal.z < 0 ? -normal : normal);
    const float wide = std::log(deviation);
    return {.position = position,
            .logit = logit,
            .logScale = {wide, wide, wide + std::log(kThickness)},
            .rotation = turnedBy({-up.y, up.x, 0, 1 + up.z}, {})};
}

/// The first point of each cell makes a splat of them all.
struct PlantSeeds {
    SeedCells cells;
    Span<const std::uint32_t> points, seedOfPoint;
    Span<Splat> splats;
    Span<SplatColor> colors;

    MAQUETTE_HD void operator()(int first) const {
        // Wide and opaque enough for neighbours to close up, so that the survey sees a surface.
        constexpr float kWidth = 0.55f, kLogit = 1;
        const std::uint32_t seed = seedOfPoint[first];
        if (seedOfPoint[first + 1] == seed) return;
        const CloudSpans& cloud = cells.cloud;
        const Vec3f origin = cloud.positions[points[first]];
        Vec3f offset, normal, color;
        int end = first;
        for (; end < points.count() && seedOfPoint[end + 1] == seed + 1; ++end) {
            offset += cloud.positions[points[end]] - origin;
            normal += cloud.normals[points[end]];
            color += colorOf(cloud.colors[points[end]]);
        }
        const auto count = float(end - first);
        splats[seed] =
            discAt(origin + offset / count, normal, kWidth * cells.sideOf(int(points[first])), kLogit);
        colors[seed] = plainColor(color / count);
    }
};

/// How much of a photo the seeds cover, and how near they come.
struct SurveySeeds {
    enum { kCovered, kNearness, kOpen, kOpenAndMasked, kCount };
    static constexpr int kNearnessPower = 8;
    using Sum = Sums<double, kCount>;
    ImageView<const float> depth;
    ImageView<const Rgba8> photo;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const int x = i % photo.width, y = i / photo.width;
        const bool isMasked = photo(x, y).a == 0;
        if (depth(x, y) == 0) {
            sum[kOpen] += 1;
            sum[kOpenAndMasked] += isMasked ? 1 : 0;
        } else if (!isMasked) {
            sum[kCovered] += 1;
            sum[kNearness] += 1 / square(square(square(double(depth(x, y)))));
        }
    }
};

/// Adds a photo's colour to each direction of the shell, with a weight: a full one where no seed hides it.
struct SurveySky {
    SplatSky shell;
    SplatCamera camera;
    ImageView<const float> depth;
    ImageView<const Rgba8> photo;
    Span<Vec4f> sums;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kHiddenWeight = 0.01f;  // It counts only where no photo sees that part of the sky.
        const Vec3f inCamera =
            camera.cameraFromWorld * (shell.centre + spreadDirection(i, sums.count()) * shell.radius);
        if (!(inCamera.z > 0) || !camera.pinhole.contains(camera.pinhole.project(inCamera))) return;
        const Vec2i at = camera.pinhole.project(inCamera).as<int>();
        if (photo(at.x, at.y).a == 0) return;
        const float weight = depth(at.x, at.y) == 0 ? 1 : kHiddenWeight;
        const Vec3f color = sums[i].xyz() + colorOf(photo(at.x, at.y)) * weight;
        sums[i] = {color.x, color.y, color.z, sums[i].w + weight};
    }
};

}  // namespace maquette::splat
