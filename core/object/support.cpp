#include "core/object/support.h"

#include <numeric>

#include "core/base/directions.h"
#include "core/base/flattest.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace maquette::object {
namespace {

constexpr std::size_t kFewestPoints = 30;
/// The cosine of 30°: the normals of a rough model are seldom further off.
constexpr float kLeastFacing = 0.87f;
/// Of the radius. Grass or a cushion is this uneven; what is more so is no support.
constexpr float kMostUneven = 0.04f;

bool liesOn(const SupportPlane& plane, const Sketch& sketch, int point) {
    return std::abs(plane.heightOf(sketch.positions[point])) < plane.tolerance &&
           dot(plane.normal, sketch.normals[point]) > kLeastFacing;
}

std::vector<Vec3f> facing(const SupportPlane& plane, const Sketch& sketch, const Members& among) {
    std::vector<Vec3f> points;
    for (const int point : among)
        if (dot(plane.normal, sketch.normals[point]) > kLeastFacing)
            points.push_back(sketch.positions[point]);
    return points;
}

Members allOf(const Sketch& sketch) {
    Members all(sketch.positions.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

/// The flat plane, bent to the points if they plainly form a dome.
SupportPlane domed(const SupportPlane& flat, const std::vector<Vec3f>& points, Vec3d middle, float leastSag) {
    constexpr double kLeastExplained = 0.4;  // Of the heights' variance.
    const Vec3d up = flat.normal.as<double>(), x = squareTo(up), y = cross(up, x);
    const auto termsOf = [&](Vec3f point) {
        const Vec2d aside{dot(x, point.as<double>() - middle), dot(y, point.as<double>() - middle)};
        return Vec3d{aside.x, aside.y, squaredNorm(aside)};
    };
    Vec3d mean, right;
    Mat3d normal;
    double variance = 0;
    for (const Vec3f point : points) mean += termsOf(point) / double(points.size());
    for (const Vec3f point : points) {
        const Vec3d terms = termsOf(point) - mean;
        normal = normal + outer(terms, terms);
        right += terms * double(flat.heightOf(point));
        variance += square(flat.heightOf(point));
    }
    const Vec3d fit = inverse(normal) * right;
    const Vec2d top = Vec2d{fit.x, fit.y} / (-2 * fit.z);
    if (!(dot(fit, right) > kLeastExplained * variance && -fit.z * mean.z > leastSag)) return flat;
    SupportPlane dome = flat;
    dome.sag = float(-fit.z);
    dome.crown = (middle + x * top.x + y * top.y).as<float>();
    dome.offset += float(-fit.z * (squaredNorm(top) + mean.z));
    for (const Vec3f point : points) dome.reach = maxOf(dome.reach, norm(point - dome.crown));
    return dome;
}

bool isBacking(const SupportPlane& plane, const Sketch& sketch, const Members& sample) {
    // A stool has its legs behind its seat, and a second table may cross the first.
    constexpr double kMostBehind = 0.3;
    double before = 0, behind = 0;
    for (const int point : sample)
        if (const float height = plane.heightOf(sketch.positions[point]); std::abs(height) > plane.tolerance)
            (height > 0 ? before : behind) += sketch.regards[point].central;
    return behind < kMostBehind * before;
}

/// Fits the plane to the points within its tolerance, which in turn follows their scatter between the two
/// bounds. With too few it stays as it is.
SupportPlane fitted(SupportPlane plane, const std::vector<Vec3f>& points, float leastTolerance,
                    float mostTolerance) {
    constexpr int kRounds = 6;
    // 3.4 deviations of a normal distribution.
    constexpr float kMediansInTolerance = 5;
    for (int round = 0; round < kRounds; ++round) {
        std::vector<Vec3f> near = points;
        std::erase_if(near,
                      [&](Vec3f point) { return !(std::abs(plane.heightOf(point)) < plane.tolerance); });
        if (near.size() < kFewestPoints) break;
        Vec3d middle;
        Mat3d scatter;
        for (const Vec3f point : near) middle += point.as<double>() / double(near.size());
        for (const Vec3f point : near)
            scatter = scatter + outer(point.as<double>() - middle, point.as<double>() - middle);
        const Vec3f normal = flattestDirection(scatter, plane.normal.as<double>()).as<float>();
        plane = domed({normal, dot(normal, middle.as<float>())}, near, middle, leastTolerance / 2);
        const float typical =
            quantile(near, 0.5, [&](Vec3f point) { return std::abs(plane.heightOf(point)); });
        plane.tolerance =
            clampTo(kMediansInTolerance * typical, leastTolerance, maxOf(leastTolerance, mostTolerance));
    }
    return plane;
}

}  // namespace

std::vector<SupportPlane> backingPlanes(const Sketch& sketch, float radius) {
    // A plane with a fiftieth of the surface is then tried several times.
    constexpr std::size_t kSample = 6000, kTrials = 200, kMostPlanes = 6;
    constexpr double kLeastShare = 0.02;
    constexpr float kFirstToleranceCells =
        3;  // One point's normal is rough, so the first fit takes a thick slab.
    const Members sample = thinned(allOf(sketch), kSample), starts = thinned(sample, kTrials);
    std::vector<std::pair<std::ptrdiff_t, SupportPlane>> trials(starts.size());
    parallelFor(starts.size(), [&](std::size_t trial) {
        const Vec3f normal = sketch.normals[starts[trial]];
        SupportPlane plane{normal, dot(normal, sketch.positions[starts[trial]]),
                           kFirstToleranceCells * sketch.cell};
        plane = fitted(plane, facing(plane, sketch, sample), sketch.cell, kMostUneven * radius);
        if (isBacking(plane, sketch, sample))
            trials[trial] = {
                std::ranges::count_if(sample, [&](int point) { return liesOn(plane, sketch, point); }),
                plane};
    });
    std::ranges::stable_sort(trials, std::greater(), [](const auto& trial) { return trial.first; });
    std::vector<SupportPlane> planes;
    for (const auto& trial : trials) {
        const auto isParallel = [&](const SupportPlane& other) {
            return dot(other.normal, trial.second.normal) > kLeastFacing;
        };
        if (double(trial.first) >= maxOf(double(kFewestPoints), kLeastShare * double(sample.size())) &&
            planes.size() < kMostPlanes && std::ranges::none_of(planes, isParallel))
            planes.push_back(trial.second);
    }
    return planes;
}

Bearing bearingOf(const SupportPlane& plane, const Sketch& sketch, const std::vector<Vec3f>& object) {
    constexpr int kSectors = Footprint::kSides / 2;
    const Footprint footprint(object, plane.normal);
    const float cells = footprint.area() / square(sketch.cell);
    std::array<float, kSectors> counts{};
    for (int point = 0; point < int(sketch.positions.size()); ++point)
        if (liesOn(plane, sketch, point))
            if (const auto [side, gap] = footprint.beyond(sketch.positions[point]); gap > sketch.cell)
                ++counts[side / 2];
    // A sector counts if a strip one cell wide could be made of it.
    const auto reached =
        std::ranges::count_if(counts, [&](float count) { return count > std::sqrt(cells) / 2; });
    const auto height = [&](double share) {
        return quantile(object, share, [&](Vec3f point) { return plane.heightOf(point); });
    };
    return {std::accumulate(counts.begin(), counts.end(), 0.0f) / maxOf(cells, 1.0f),
            float(reached) / kSectors, (height(0) - plane.tolerance) / height(1)};
}

SupportPlane fittedAround(const SupportPlane& plane, const Sketch& sketch, const std::vector<Vec3f>& object,
                          const std::vector<Vec3f>& ties, float radius) {
    constexpr std::size_t kFewestTies = 100;
    const Footprint footprint(object, plane.normal);
    const auto closeAround = [&, reach = std::sqrt(footprint.area()) / 2](std::vector<Vec3f> points) {
        std::erase_if(points, [&](Vec3f point) { return footprint.beyond(point).second > reach; });
        return points;
    };
    const SupportPlane rough =
        fitted(plane, closeAround(facing(plane, sketch, allOf(sketch))), sketch.cell, kMostUneven * radius);
    std::vector<Vec3f> onIt = closeAround(ties);
    std::erase_if(onIt, [&](Vec3f point) {
        return std::abs(rough.heightOf(point)) > rough.tolerance || footprint.beyond(point).second < 0;
    });
    if (onIt.size() < kFewestTies || rough.sag > 0) return rough;
    SupportPlane exact = fitted(rough, onIt, sketch.cell, rough.tolerance);
    exact.tolerance = rough.tolerance;
    // Ties along one edge of the support would tilt it at will.
    const auto agrees = [&](Vec3f point) {
        return std::abs(exact.heightOf(point) - rough.heightOf(point)) < rough.tolerance / 2;
    };
    return std::ranges::all_of(object, agrees) ? exact : rough;
}

}  // namespace maquette::object
