#pragma once

#include "core/base/image_view.h"
#include "core/base/lens.h"
#include "core/synthetic/mottle.h"

namespace maquette::synthetic {

/// Renders a town without end: level ground at z = 0 in square lots, most of which have a house. In metres.
struct RenderTown {
    static constexpr float kLot = 24, kLowest = 4, kHighest = 20;

    Lensf lens;
    Mat3f cameraFromWorld;
    Vec3f eye;           ///< Outside the houses.
    std::uint32_t seed;  ///< Of the sensor's noise.
    ImageView<Rgba8> image;

    /// With no normal for the sky.
    struct Hit {
        float along = 0;
        Vec3f normal;
        std::uint32_t house = 0;  ///< 0 for the ground.

        MAQUETTE_HD bool continues(const Hit& other) const {
            return house == other.house && normal == other.normal;
        }
    };

    MAQUETTE_HD Vec3f direction(Vec2f pixel) const {
        const Vec2f flat = lens.unproject(pixel);
        return transposedTimes(cameraFromWorld, Vec3f{flat.x, flat.y, 1});
    }

    /// Houses keep clear of their lot's edge, which leaves streets between them.
    MAQUETTE_HD Hit meetHouse(Vec2i lot, Vec3f ray) const {
        constexpr float kBuiltShare = 0.8f, kLeastMargin = 3, kMostMargin = 8;
        Random random(1, lot.x, lot.y);
        if (random.uniform() > kBuiltShare) return {};
        Hit hit;
        float leaves = HUGE_VALF;
        for (int axis = 0; axis < 3; ++axis) {
            const float edge = axis < 2 ? float(lot[axis]) * kLot : 0;
            const float low = axis < 2 ? edge + random.uniform(kLeastMargin, kMostMargin) : 0;
            const float high = axis < 2 ? edge + kLot - random.uniform(kLeastMargin, kMostMargin)
                                        : random.uniform(kLowest, kHighest);
            const float toLow = (low - eye[axis]) / ray[axis], toHigh = (high - eye[axis]) / ray[axis];
            leaves = minOf(leaves, maxOf(toLow, toHigh));
            if (minOf(toLow, toHigh) <= hit.along) continue;
            hit = {minOf(toLow, toHigh)};
            hit.normal[axis] = ray[axis] > 0 ? -1 : 1;
        }
        hit.house = random.bits() | 1;
        return hit.along > 0 && hit.along < leaves ? hit : Hit{};
    }

    /// Walks from lot to lot, from where the ray is below the highest roofs.
    MAQUETTE_HD Hit trace(Vec3f ray) const {
        constexpr int kMostLots = 32;
        const float toGround = ray.z < 0 ? -eye.z / ray.z : HUGE_VALF;
        const Vec3f start = eye + ray * (ray.z < 0 ? maxOf((kHighest - eye.z) / ray.z, 0.0f) : 0);
        Vec2i lot{floorOf(start.x / kLot), floorOf(start.y / kLot)};
        for (int step = 0; step < kMostLots; ++step) {
            if (const Hit hit = meetHouse(lot, ray); hit.house != 0) return hit;
            const auto toEdge = [&](int axis) {
                return std::abs((float(lot[axis] + (ray[axis] > 0 ? 1 : 0)) * kLot - eye[axis]) / ray[axis]);
            };
            const int axis = toEdge(0) < toEdge(1) ? 0 : 1;
            if (toEdge(axis) >= toGround) break;
            lot[axis] += ray[axis] > 0 ? 1 : -1;
        }
        return ray.z < 0 ? Hit{toGround, {0, 0, 1}} : Hit{};
    }

    MAQUETTE_HD Vec3f shade(const Hit& hit, Vec3f ray) const {
        if (hit.along == 0) return {0.9f, 0.91f, 0.93f};
        Material material{{0.5f, 0.56f, 0.42f}, {0.28f, 0.3f, 0.26f}, 16, 1.5f};
        if (hit.house != 0) {
            Random random(hit.house, hit.normal.z > 0 ? 1 : 0);
            material.color = Vec3f{0.7f, random.uniform(0.45f, 0.68f), random.uniform(0.4f, 0.6f)} *
                             random.uniform(0.8f, 1.2f);
        }
        const float facing = maxOf(-dot(hit.normal, normalized(ray)), 0.1f);
        const Mottle mottle =
            mottleAt(material, eye + ray * hit.along, hit.along / (lens.fx * std::sqrt(facing)));
        return mottle.color *
               (mottle.brightness * (0.8f + 0.25f * dot(hit.normal, Vec3f{0.36f, -0.48f, 0.8f})));
    }

    /// Four samples, no two in one row or column. Within one surface the middle's colour serves for all.
    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr int kSamples = 4;
        constexpr float kNoise = 1.5f;
        const Vec2f corner{float(x), float(y)};
        const Vec3f middleRay = direction(corner + Vec2f{0.5f, 0.5f});
        const Hit middle = trace(middleRay);
        const Vec3f usual = shade(middle, middleRay);
        Vec3f sum;
        for (int i = 0; i < kSamples; ++i) {
            const int row = (2 * i + 1) % (kSamples + 1);
            const Vec3f ray = direction(corner + Vec2f{float(i) + 0.5f, float(row) + 0.5f} / kSamples);
            const Hit hit = trace(ray);
            sum += hit.continues(middle) ? usual : shade(hit, ray);
        }
        const float grain = kNoise * Random(seed, x, y).normal();
        const auto byteOf = [&](float value) {
            return std::uint8_t(clampTo(value * (256.0f / kSamples) + grain, 0.0f, 255.0f));
        };
        image(x, y) = {byteOf(sum.x), byteOf(sum.y), byteOf(sum.z), 255};
    }
};

}  // namespace maquette::synthetic
