#pragma once

#include "core/stereo/options.h"
#include "core/stereo/overlap.h"

namespace maquette::stereo {

struct FusedPoint {
    Vec3f position, normal;
    Rgba8 color;
    float footprint, weight;
};

/// Of all the pixels that agree on a piece of surface, the one that sees it largest makes the point, as the
/// weighted mean of them all. Each pixel can tell that on its own, so photos can be fused in any order.
struct FusePixels {
    StereoView reference;
    ImageView<const Rgba8> colors;
    Overlap overlaps[kMaxOverlaps];
    const Rgba8* overlapColors[kMaxOverlaps] = {};
    int overlapCount = 0;
    float tolerancePx = 0;
    Span<FusedPoint> points;     ///< One for each pixel; written only where a point is made.
    Span<std::uint32_t> counts;  ///< 1 for those pixels, 0 for the others.

    MAQUETTE_HD void operator()(int x, int y) const {
        const int pixel = y * reference.camera.width + x;
        counts[pixel] = reference.depth(x, y) > 0 && fuse(x, y, points[pixel]) ? 1 : 0;
    }

    static MAQUETTE_HD Vec3f channels(Rgba8 color) {
        return {float(color.r), float(color.g), float(color.b)};
    }
    static MAQUETTE_HD float weightOf(float area, float spreadPx) {
        return 1 / (area * (square(spreadPx) + 0.01f));
    }

    MAQUETTE_HD bool fuse(int x, int y, FusedPoint& point) const {
        const PixelDetail detail = reference.details(x, y);
        const Vec3f ray = reference.camera.ray(x, y), normal = detail.normal();
        const float depth = reference.depth(x, y), area = pixelArea(reference.camera, ray, depth, normal);
        float total = weightOf(1, detail.spreadPx()), move = 0, count = 1;
        Vec3f normals = normal * total, color = channels(colors(x, y)) * total;
        for (int i = 0; i < overlapCount; ++i) {
            const Verdict other = overlaps[i].judge(ray * depth, normal, tolerancePx);
            if (other.kind != Verdict::Agrees) continue;
            if (other.area < area) return false;
            const float weight = weightOf(other.area / area, other.spreadPx);
            total += weight;
            move += weight * (other.depth - depth);
            normals += other.normal * weight;
            color += channels(overlapColors[i][other.y * overlaps[i].camera.width + other.x]) * weight;
            count += 1;
        }
        const Rigid3f worldFromCamera = inverse(reference.cameraFromWorld);
        color = color / total + Vec3f{0.5f, 0.5f, 0.5f};
        point = {worldFromCamera * (ray * (depth + move / total)),
                 worldFromCamera.rotation * normalized(normals),
                 {std::uint8_t(color.x), std::uint8_t(color.y), std::uint8_t(color.z)},
                 depth / reference.camera.fx,
                 count};
        return true;
    }
};

struct CompactPoints {
    Span<const FusedPoint> points;
    Span<const std::uint32_t> offsets;
    Span<Vec3f> positions, normals;
    Span<Rgba8> colors;
    Span<float> footprints, weights;

    MAQUETTE_HD void operator()(int pixel) const {
        const std::uint32_t slot = offsets[pixel];
        if (offsets[pixel + 1] == slot) return;
        const FusedPoint point = points[pixel];
        positions[slot] = point.position;
        normals[slot] = point.normal;
        colors[slot] = point.color;
        footprints[slot] = point.footprint;
        weights[slot] = point.weight;
    }
};

}  // namespace maquette::stereo
