#pragma once

#include "core/base/rounding.h"
#include "core/stereo/options.h"
#include "core/stereo/overlap.h"

namespace maquette::stereo {

struct FusedPoint {
    Vec3f position, normal;
    Rgba8 color;
    float footprint, weight, deviation;
};

/// Calls `visit(column, row)` for up to 5×5 pixels of a map, `step` apart.
template <class Visit>
MAQUETTE_HD void visitAround(int x, int y, int step, const Pinhole& camera, const Visit& visit) {
    for (int i = 0; i < 25; ++i) {
        const int column = x + (i % 5 - 2) * step, row = y + (i / 5 - 2) * step;
        if (column >= 0 && column < camera.width && row >= 0 && row < camera.height) visit(column, row);
    }
}

/// Of all the pixels that agree on a piece of surface, the one that sees it largest makes the point, as the
/// weighted mean of them all. Each pixel can tell that on its own, so photos can be fused in any order.
/// A depth takes in only those of its own grade or a better one.
struct FusePixels {
    StereoView reference;
    ImageView<const Rgba8> colors;
    Overlap overlaps[kMaxOverlaps];
    const Rgba8* overlapColors[kMaxOverlaps] = {};
    int overlapCount = 0;
    int coarseStep = 1;          ///< Coarse depths make a point at every so many pixels.
    Span<FusedPoint> points;     ///< One for each pixel; written only where a point is made.
    Span<std::uint32_t> counts;  ///< 1 for those pixels, 0 for the others.
    static constexpr float kRoughGrain =
        4;  ///< Rough ground is confirmed only in spots, so each stands for this much more.
    static constexpr float kGuessQuorum =
        0.15f;  ///< The share of the maps that look at a guess that must have made it too.

    MAQUETTE_HD void operator()(int x, int y) const {
        const int pixel = y * reference.camera.width + x;
        const bool offers = reference.depth(x, y) > 0 && (!reference.details(x, y).coarse() ||
                                                          (x % coarseStep == 0 && y % coarseStep == 0));
        counts[pixel] = offers && fuse(x, y, points[pixel]) ? 1 : 0;
    }

    static MAQUETTE_HD Vec3f channels(Rgba8 color) {
        return {float(color.r), float(color.g), float(color.b)};
    }
    enum Grade { Fine, Rough, Guessed };
    static MAQUETTE_HD Grade gradeOf(PixelDetail detail) {
        return !detail.coarse() ? Fine : (detail.measured() ? Rough : Guessed);
    }
    /// Wider than the filter's, so that two sheets of one surface merge instead of both staying.
    static MAQUETTE_HD Tolerance toleranceOf(Grade grade) {
        constexpr float kMostShare = 0.03f;
        if (grade == Fine) return {1.2f};
        return grade == Rough ? Tolerance{4.8f, 0, true, kMostShare}
                              : Tolerance{1.5f, 0.8f, true, kMostShare};
    }
    /// A guess is taken to be as good as the poorer of the depths that it was fitted to.
    static MAQUETTE_HD float spreadOf(PixelDetail detail) {
        return detail.measured() ? detail.spreadPx() : 0.4f;
    }
    static MAQUETTE_HD float weightOf(float area, PixelDetail detail) {
        return 1 / (area * (square(spreadOf(detail)) + 0.01f));
    }
    /// Of a depth, in the widths of its own pixel.
    static MAQUETTE_HD float varianceOf(PixelDetail detail) {
        return square(spreadOf(detail) / detail.angle());
    }

    /// A window is too small to tell the slope of a noisy surface, so that comes from the pixels around it.
    MAQUETTE_HD Vec3f steadied(int x, int y, Vec3f normal, float deviationPx) const {
        constexpr float kSurePx = 0.5f;  // It tilts a window by about 7 degrees.
        constexpr float kStepDeviations = 6, kLongestStep = 8;
        constexpr float kBandDeviations = 8;  // What lies farther off is another surface,
        constexpr float kBandSlope = 0.22f;   // unless this one curves.
        const float doubt = clampTo(deviationPx / kSurePx - 1, 0.0f, 1.0f);
        if (doubt == 0) return normal;
        const int step = int(std::rint(minOf(kStepDeviations * deviationPx, kLongestStep)));
        const Pinhole& camera = reference.camera;
        const Vec3f centre = camera.ray(x, y) * reference.depth(x, y);
        const float band = kBandDeviations * deviationPx * centre.z / camera.fx;
        Vec3f sum = normal;
        visitAround(x, y, step, camera, [&](int column, int row) {
            if (reference.depth(column, row) <= 0) return;
            const Vec3f chord = camera.ray(column, row) * reference.depth(column, row) - centre;
            const Vec3f other = reference.details(column, row).normal();
            if (square(dot(chord, normal + other) / 2) <
                square(band) + square(kBandSlope) * squaredNorm(chord))
                sum += other;
        });
        return normalized(normal * (1 - doubt) + normalized(sum) * doubt);
    }

    MAQUETTE_HD bool fuse(int x, int y, FusedPoint& point) const {
        const PixelDetail detail = reference.details(x, y);
        const Grade grade = gradeOf(detail);
        const Tolerance tolerance = toleranceOf(grade);
        const Vec3f ray = reference.camera.ray(x, y), normal = detail.normal();
        const float depth = reference.depth(x, y), area = pixelArea(reference.camera, ray, depth, normal);
        float total = weightOf(1, detail), move = 0, squares = 0, variance = total * varianceOf(detail);
        float count = 1, opposing = 0, looking = 0;
        Vec3f normals = normal * total, color = channels(colors(x, y)) * total;
        for (int i = 0; i < overlapCount; ++i) {
            const Verdict other = overlaps[i].judge(ray * depth, normal, tolerance);
            looking += other.kind == Verdict::Outside ? 0.0f : 1.0f;
            if (other.kind == Verdict::SeesThrough) opposing += other.detail.measured() ? 1.0f : 0.5f;
            if (other.kind != Verdict::Agrees || gradeOf(other.detail) > grade) continue;
            if (other.area < area && gradeOf(other.detail) == grade) return false;
            const float weight = weightOf(other.area / area, other.detail);
            total += weight;
            move += weight * (other.depth - depth);
            squares += weight * square(other.depth - depth);
            variance += weight * varianceOf(other.detail) * other.area / area;
            normals += other.normal * weight;
            color += channels(overlapColors[i][other.y * overlaps[i].camera.width + other.x]) * weight;
            count += 1;
        }
        if (grade == Guessed && count - 1 < maxOf(std::floor(kGuessQuorum * looking), 1.0f) + opposing)
            return false;
        // What the matches promise shrinks with their number. Their scatter does not: maps that share photos
        // share their errors too.
        const float footprint = depth / reference.camera.fx;
        const float promised = variance / total * square(footprint) / count;
        const float scatter = maxOf(squares / total - square(move / total), 0.0f);
        normals = normalized(normals);
        const float deviation = maxOf(-dot(normals, ray), 0.5f) * std::sqrt(promised + scatter);
        if (grade == Fine) normals = steadied(x, y, normals, deviation / footprint);
        const Rigid3f worldFromCamera = inverse(reference.cameraFromWorld);
        color = color / total + Vec3f{0.5f, 0.5f, 0.5f};
        point = {worldFromCamera * (ray * (depth + move / total)),
                 worldFromCamera.rotation * normals,
                 {std::uint8_t(color.x), std::uint8_t(color.y), std::uint8_t(color.z)},
                 footprint * float(grade == Fine ? 1 : coarseStep) * (grade == Rough ? kRoughGrain : 1),
                 count,
                 grade == Guessed ? -deviation : deviation};
        return true;
    }
};

struct CompactPoints {
    Pinhole camera;
    Span<const FusedPoint> points;
    Span<const std::uint32_t> offsets;
    Span<Vec3f> positions, normals;
    Span<Rgba8> colors;
    Span<float> footprints, weights, deviations;

    /// A few maps can agree by chance, so no point is taken to be surer than those around it.
    MAQUETTE_HD float pooledDeviation(int pixel) const {
        constexpr int kStep = 4;         // Half a window.
        constexpr float kMostRatio = 4;  // What is less sure than that is another surface.
        const float own = points[pixel].deviation;
        if (own < 0) return own;
        float sum = 0, count = 0;
        visitAround(pixel % camera.width, pixel / camera.width, kStep, camera, [&](int column, int row) {
            const int other = row * camera.width + column;
            if (offsets[other + 1] == offsets[other]) return;
            sum += minOf(std::abs(points[other].deviation), kMostRatio * own);
            count += 1;
        });
        return maxOf(own, sum / count);
    }

    MAQUETTE_HD void operator()(int pixel) const {
        const std::uint32_t slot = offsets[pixel];
        if (offsets[pixel + 1] == slot) return;
        const FusedPoint point = points[pixel];
        constexpr float kNormalStep = 1.0f / 128;  // Finer than a depth map's normals are.
        positions[slot] = roundedWithin(point.position, kFootprintStep * point.footprint);
        normals[slot] = roundedWithin(point.normal, kNormalStep);
        colors[slot] = point.color;
        footprints[slot] = roundedSize(point.footprint);
        weights[slot] = point.weight;
        deviations[slot] = roundedSize(pooledDeviation(pixel));
    }
};

}  // namespace maquette::stereo
