#include <fmt/core.h>

#include "core/base/launch.h"
#include "core/base/round_steps.h"
#include "core/base/statistics.h"
#include "core/compare/compare.h"
#include "core/compare/kernels.h"

namespace maquette {
namespace {

/// A round value that has been through a float stays what it was.
double roundedUp(double value) {
    constexpr double kFloatRounding = 1e-6;
    return roundStepAbove(value * (1 - kFloatRounding));
}

/// The longest side, without strays.
double sizeOf(const Geometry& shape) {
    constexpr int kSamples = 4000;
    constexpr double kStrays = 0.005;
    const std::vector<Vec3f> points = thinned(shape.positions, kSamples);
    float size = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = [axis](Vec3f point) { return point[axis]; };
        const auto against = [axis](Vec3f point) { return -point[axis]; };
        size = maxOf(size, -quantile(points, kStrays, against) - quantile(points, kStrays, along));
    }
    return size;
}

}  // namespace

DistanceSummary summarise(const Buffer<float>& distances, double tolerance) {
    require(!distances.empty() && tolerance >= 0, "there are distances and a tolerance");
    Backend& backend = *distances.backend();
    const int count = distances.count();
    Buffer<compare::SumDistances::Sum> total(backend, 1);
    sumOver(backend, count, compare::SumDistances{distances, float(tolerance)}, total.span());
    Buffer<std::uint64_t> keys(backend, count);
    forEach(backend, count, compare::KeyMagnitudes{distances, keys});
    constexpr int kBitsWithoutSign = 31;
    backend.sortByKey(keys, {}, kBitsWithoutSign);
    const auto magnitudeAt = [&](double share) {
        const double place = share * (count - 1);
        const auto ranked = [&](double rank) {
            return double(std::bit_cast<float>(std::uint32_t(keys.downloadOne(std::size_t(rank)))));
        };
        return std::lerp(ranked(std::floor(place)), ranked(std::ceil(place)), place - std::floor(place));
    };
    const auto sums = total.downloadOne(0);
    DistanceSummary summary{.count = count,
                            .rms = std::sqrt(sums[1] / count),
                            .mean = sums[0] / count,
                            .median = magnitudeAt(0.5),
                            .p95 = magnitudeAt(0.95),
                            .max = magnitudeAt(1),
                            .tolerance = tolerance,
                            .within = (count - sums[2] - sums[3]) / count,
                            .above = sums[2] / count,
                            .below = sums[3] / count};
    // The scale shows the tolerance with as much again, and nearly all the points with a margin.
    constexpr double kMargin = 1.2, kAboveZero = 1e-30;
    summary.range = roundedUp(maxOf(maxOf(2 * tolerance, kMargin * summary.p95), kAboveZero));

    constexpr int kBins = DistanceSummary::kBins;
    Buffer<unsigned> counts(backend, std::size_t{kBins} * compare::BinDistances::kCopies);
    counts.fillBytes(0);
    forEach(backend, count, compare::BinDistances{distances, float(summary.range), kBins, counts});
    summary.histogram.resize(kBins);
    for (int i = 0; const unsigned part : counts.download()) summary.histogram[i++ % kBins] += part;
    return summary;
}

Rgba8 DistanceSummary::colorOf(double distance) const {
    constexpr Rgba8 kWithin{196, 200, 198};
    constexpr Vec3d kOutside[] = {{250, 208, 92}, {204, 42, 38}},
                    kInside[] = {{132, 206, 240}, {40, 72, 200}};
    if (std::abs(distance) <= float(tolerance)) return kWithin;
    const Vec3d* const ends = distance > 0 ? kOutside : kInside;
    const double share = clampTo((std::abs(distance) - tolerance) / (range - tolerance), 0.0, 1.0);
    const Vec3d color = ends[0] + (ends[1] - ends[0]) * share;
    return {std::uint8_t(color.x), std::uint8_t(color.y), std::uint8_t(color.z)};
}

std::vector<Rgba8> DistanceSummary::colorsOf(const std::vector<float>& distances) const {
    std::vector<Rgba8> colors(distances.size());
    parallelRanges(colors.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) colors[i] = colorOf(distances[i]);
    });
    return colors;
}

double usualTolerance(const Geometry& reference) {
    const double size = sizeOf(reference);
    return size > 0 ? roundedUp(size / 1000) : 0;
}

std::vector<Warning> doubtsAbout(const Geometry& subject, const Geometry& reference,
                                 const DistanceSummary& summary, bool isAligned) {
    // Units differ by 10 or more. A detail of a larger reference is common, so that way it takes more.
    constexpr double kLarger = 8, kSmaller = 80;
    constexpr double kApart = 0.03;  // Of the size; no process of making or measuring errs by as much.
    constexpr std::size_t kFewVertices = 1000, kFiner = 10;
    const double size = sizeOf(subject), other = sizeOf(reference);
    std::vector<Warning> doubts;
    if (size > 0 && other > 0 && (size > kLarger * other || size * kSmaller < other))
        doubts.push_back(
            {"sizes_differ",
             fmt::format("One is {:.4g} across and the reference {:.4g}, so their units may differ. "
                         "Give the reference's unit.",
                         size, other)});
    else if (size > 0 && summary.median > kApart * minOf(size, other))
        doubts.push_back(
            {"far_apart", isAligned
                              ? "Even aligned, half of the points lie far from the reference. The two "
                                "differ in shape or scale, or share too little; crop to what they share."
                              : "Half of the points lie far from the reference. If the two do not share "
                                "a frame, have them aligned."});
    if (!subject.faces.empty() && subject.positions.size() < kFewVertices &&
        reference.positions.size() > kFiner * subject.positions.size())
        doubts.push_back(
            {"few_vertices",
             fmt::format("Only the {} vertices are measured, and not the faces between them. Give "
                         "the finer of the two first.",
                         subject.positions.size())});
    return doubts;
}

}  // namespace maquette
