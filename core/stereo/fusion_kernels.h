#pragma once

#include "core/base/color.h"
#include "core/base/rounding.h"
#include "core/stereo/options.h"
#include "core/stereo/overlap.h"

namespace maquette::stereo {

struct FusedPoint {
    Vec3f position, normal;
    Rgba8 color;
    float footprint, weight, deviation;
};

/// Weighted sums over the pixels that agree on a point.
template <class Real>
struct Agreement {
    Real weight = 0;
    Real move = 0, squares = 0;  ///< Of their depths less the reference's.
    Real variance = 0;
    Real count = 0;  ///< Not weighted.
    Vec3<Real> normals, color;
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

    /// Rough ground is confirmed only in spots, so each stands for this much more.
    static constexpr float kRoughGrain = 4;
    /// The share of the maps that look at a guess that must have made it too.
    static constexpr float kGuessQuorum = 0.15f;

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD void run(Pixels at) const {
        const auto coarse = unpackedDetail(at.read(reference.details)).coarse();
        auto makes = at.read(reference.depth) > 0;
        if (anyLane(makes && coarse))
            makes = makes && (!coarse || (at.y % coarseStep == 0 && at.column() % coarseStep == 0));
        Agreement<Real> agreement;
        if (anyLane(makes)) makes = collect(at, makes, agreement);
        const int width = reference.camera.width;
        at.write(ImageView<std::uint32_t>{counts.data, width, reference.camera.height, width},
                 where(makes, 1U, 0U));
        at.template handOut<Agreement<float>>(makes, agreement, [&](int x, const Agreement<float>& sums) {
            points[at.y * width + x] = pointOf(x, at.y, sums);
        });
    }

    static constexpr int kFine = 0, kRough = 1, kGuessed = 2;
    template <class Detail>
    static MAQUETTE_HD IntOf<typename Detail::Real> gradeOf(Detail detail) {
        return where(detail.coarse(), where(detail.measured(), int(kRough), int(kGuessed)), int(kFine));
    }
    /// Wider than the filter's, so that two sheets of one surface merge instead of both staying.
    template <class Int>
    static MAQUETTE_HD ToleranceOf<RealOf<Int>> toleranceOf(Int grade) {
        constexpr float kFinePx = 1.2f;                            // Twice the filter's.
        constexpr float kRoughPx = 4 * kFinePx;                    // The same, in pixels of the first pass.
        constexpr float kGuessedPx = 1.5f, kGuessedCosine = 0.8f;  // Guesses at one plane share its normal.
        constexpr float kMostShare = 0.03f;
        ToleranceOf<RealOf<Int>> tolerance{kFinePx};
        setWhere(grade == int(kRough), tolerance, {kRoughPx, 0, true, kMostShare});
        setWhere(grade == int(kGuessed), tolerance, {kGuessedPx, kGuessedCosine, true, kMostShare});
        return tolerance;
    }
    /// A guess is taken to be as good as the poorer of the depths that it was fitted to.
    template <class Detail, class Real = typename Detail::Real>
    static MAQUETTE_HD Real spreadOf(Detail detail) {
        constexpr float kGuessedPx = 0.4f;
        return where(detail.measured(), detail.spreadPx(), kGuessedPx);
    }
    template <class Detail, class Real = typename Detail::Real>
    static MAQUETTE_HD Real weightOf(typename Detail::Real area, Detail detail) {
        constexpr float kLeastVariance = 0.01f;  // So that no one depth outweighs all others.
        return 1 / (area * (square(spreadOf(detail)) + kLeastVariance));
    }
    /// Of a depth, in the widths of its own pixel.
    template <class Detail, class Real = typename Detail::Real>
    static MAQUETTE_HD Real varianceOf(Detail detail) {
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

    /// Returns which of the pixels that `offer` make a point.
    template <class Pixels, class Real>
    MAQUETTE_HD MaskOf<Real> collect(Pixels at, MaskOf<Real> offer, Agreement<Real>& sums) const {
        const auto detail = unpackedDetail(at.read(reference.details));
        const IntOf<Real> grade = gradeOf(detail);
        const ToleranceOf<Real> tolerance = toleranceOf(grade);
        const Vec3<Real> ray = rayAt<IntOf<Real>>(reference.camera, at.column(), at.y),
                         normal = detail.normal();
        const Real depth = at.read(reference.depth), area = pixelArea(reference.camera, ray, depth, normal);
        const Real own = weightOf(1, detail);
        sums = {own, 0, 0, own * varianceOf(detail), 1, normal * own, toFloats(at.read(colors)) * own};
        // A guess that sees through counts for less than a measurement.
        constexpr float kGuessedSay = 0.5f;
        Real opposing = 0, looking = 0;
        for (int i = 0; i < overlapCount; ++i) {
            const Opinion<Real> other = overlaps[i].judge(offer, ray * depth, normal, tolerance);
            looking += where(other.looks, 1.0f, 0.0f);
            opposing += where(other.seesThrough, where(other.detail.measured(), 1.0f, kGuessedSay), 0.0f);
            const auto joins = other.agrees && gradeOf(other.detail) <= grade;
            if (!anyLane(joins)) continue;
            offer = offer && !(joins && other.area < area && gradeOf(other.detail) == grade);
            if (!anyLane(offer)) return false;
            const Real weight = weightOf(other.area / area, other.detail);
            setWhere(joins, sums,
                     {sums.weight + weight, sums.move + weight * (other.depth - depth),
                      sums.squares + weight * square(other.depth - depth),
                      sums.variance + weight * varianceOf(other.detail) * other.area / area, sums.count + 1,
                      sums.normals + other.normal * weight,
                      sums.color + toFloats(elementAt(overlapColors[i], other.pixel)) * weight});
        }
        return offer && (grade != int(kGuessed) ||
                         sums.count - 1 >= maxOf(roundedDown(kGuessQuorum * looking), 1.0f) + opposing);
    }

    MAQUETTE_HD FusedPoint pointOf(int x, int y, const Agreement<float>& sums) const {
        const int grade = gradeOf(reference.details(x, y));
        const Vec3f ray = reference.camera.ray(x, y);
        const float depth = reference.depth(x, y), footprint = depth / reference.camera.fx;
        // What the matches promise shrinks with their number. Their scatter does not: maps that share photos
        // share their errors too.
        const float promised = sums.variance / sums.weight * square(footprint) / sums.count;
        const float scatter = maxOf(sums.squares / sums.weight - square(sums.move / sums.weight), 0.0f);
        Vec3f normal = normalized(sums.normals);
        constexpr float kLeastFacing = 0.5f;  // A slanting view must not make a point seem sure.
        const float deviation = maxOf(-dot(normal, ray), kLeastFacing) * std::sqrt(promised + scatter);
        if (grade == kFine) normal = steadied(x, y, normal, deviation / footprint);
        const Rigid3f worldFromCamera = inverse(reference.cameraFromWorld);
        return {worldFromCamera * (ray * (depth + sums.move / sums.weight)),
                worldFromCamera.rotation * normal,
                toBytes(sums.color / sums.weight),
                footprint * float(grade == kFine ? 1 : coarseStep) * (grade == kRough ? kRoughGrain : 1),
                sums.count,
                grade == kGuessed ? -deviation : deviation};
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
