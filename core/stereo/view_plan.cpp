#include "core/stereo/view_plan.h"

#include <algorithm>
#include <map>

#include "core/base/lens_forms.h"
#include "core/base/parallel.h"
#include "core/stereo/options.h"

namespace maquette {
namespace {

constexpr std::size_t kMaxPointsPerPhoto = 2000;
/// Where tracks are long, fewer points are taken, so that they have about this many observations.
constexpr std::size_t kMaxObservationsPerPhoto = 40'000;
constexpr std::size_t kFewestSharedPoints = 4;

/// How much a photo helps to measure one tie point of the reference.
struct Contribution {
    int point;
    float worth;
};
using Candidates = std::map<int, std::vector<Contribution>>;

/// Narrow angles measure little, and wide ones or unlike scales match badly.
float worthOf(Vec3d toReference, double referenceFocal, Vec3d toSource, double sourceFocal) {
    constexpr double kBestDegrees = 10, kRisePower = 1.5, kHalvingDegrees = 30, kHarmlessScale = 1.5;
    const double angle = degrees(std::atan2(norm(cross(toReference, toSource)), dot(toReference, toSource)));
    const double byAngle = angle < kBestDegrees ? std::pow(angle / kBestDegrees, kRisePower)
                                                : 1 / (1 + square((angle - kBestDegrees) / kHalvingDegrees));
    const double scale = norm(toReference) * sourceFocal / (norm(toSource) * referenceFocal);
    return float(byAngle * square(minOf(1.0, kHarmlessScale * minOf(scale, 1 / scale))));
}

/// Every so many of a photo's points are taken.
std::size_t strideFor(const SparseModel& model, const std::vector<int>& points) {
    std::size_t observations = 0;
    for (const int point : points) observations += model.points[point].track.size();
    return maxOf(ceilDiv(points.size(), kMaxPointsPerPhoto), ceilDiv(observations, kMaxObservationsPerPhoto));
}

Candidates candidatesOf(const SparseModel& model, const std::vector<Vec3d>& centres, int photo,
                        const std::vector<int>& points, std::size_t stride) {
    constexpr float kLeastWorth = 1e-3f;  // Leaves out photos from the same spot.
    Candidates candidates;
    for (std::size_t i = 0; i < points.size(); i += stride) {
        const TiePoint& point = model.points[points[i]];
        for (const Observation& other : point.track) {
            if (other.photo == photo || !model.photos[other.photo].placed) continue;
            const float worth = worthOf(centres[photo] - point.position, model.lensOf(photo).fx,
                                        centres[other.photo] - point.position, model.lensOf(other.photo).fx);
            if (worth > kLeastWorth) candidates[other.photo].push_back({int(i), worth});
        }
    }
    std::erase_if(candidates, [](const auto& entry) { return entry.second.size() < kFewestSharedPoints; });
    return candidates;
}

/// A place that the photo shows, but that has few tie points to speak for it.
struct BareSpot {
    Vec3d position;
    float need;  ///< In tie points.
};

/// The cells of a coarse grid with fewer tie points than the mean, each at the depth of the nearest.
std::vector<BareSpot> bareSpotsOf(const Pinhole& camera, const Rigid3d& cameraFromWorld,
                                  const std::vector<Vec3f>& seeds, std::size_t stride) {
    constexpr int kSide = 6;
    constexpr float kUrgency = 1.5f;  // What is bare needs more sources than what is not.
    const Vec2f cell{float(camera.width) / kSide, float(camera.height) / kSide};
    std::vector<BareSpot> spots;
    for (int index = 0; index < kSide * kSide; ++index) {
        const int column = index % kSide, row = index / kSide;
        const Vec2f centre{(float(column) + 0.5f) * cell.x, (float(row) + 0.5f) * cell.y};
        float lack = 0, nearest = 1e30f, depth = 0;
        for (std::size_t i = 0; i < seeds.size(); i += stride) {
            const Vec2f gap = camera.project(seeds[i]) - centre;
            const bool isInside = 2 * std::abs(gap.x) < cell.x && 2 * std::abs(gap.y) < cell.y;
            lack += 1.0f / (kSide * kSide) - (isInside ? 1.0f : 0.0f);
            if (squaredNorm(gap) < nearest)
                std::tie(nearest, depth) = std::pair{squaredNorm(gap), seeds[i].z};
        }
        if (lack > 0)
            spots.push_back(
                {inverse(cameraFromWorld) * (camera.ray(centre) * depth).as<double>(), lack * kUrgency});
    }
    return spots;
}

/// Lets the spots count like tie points, so that a bare wall gets sources as well as the carpet before it.
void addSpots(const SparseModel& model, const std::vector<Vec3d>& centres, int photo,
              const std::vector<BareSpot>& spots, Candidates& candidates, std::vector<float>& need) {
    for (const BareSpot& spot : spots) {
        for (auto& [other, contributions] : candidates) {
            const Vec3f seen = (model.photos[other].cameraFromWorld * spot.position).as<float>();
            const Pinhole camera = pinholeOf(model.lensOf(other));
            if (!(seen.z > 0) || !camera.contains(camera.project(seen))) continue;
            contributions.push_back(
                {int(need.size()), worthOf(centres[photo] - spot.position, model.lensOf(photo).fx,
                                           centres[other] - spot.position, camera.fx)});
        }
        need.push_back(spot.need);
    }
}

std::vector<int> mostSharing(const Candidates& candidates) {
    std::vector<int> photos;
    for (const auto& entry : candidates) photos.push_back(entry.first);
    std::stable_sort(photos.begin(), photos.end(),
                     [&](int a, int b) { return candidates.at(a).size() > candidates.at(b).size(); });
    photos.resize(minOf<std::size_t>(photos.size(), kMaxOverlaps));
    return photos;
}

/// Greedy: a point counts for less each time a chosen photo covers it, which spreads the choice around.
std::vector<int> rank(Candidates candidates, std::vector<float> need) {
    constexpr float kCoveredShare = 0.4f;  // Well below 1, since a point needs several sources.
    std::vector<int> ranked;
    while (!candidates.empty() && ranked.size() < kMaxOverlaps) {
        int best = -1;
        float bestGain = -1;
        for (const auto& [photo, contributions] : candidates) {
            float gain = 0;
            for (const auto& [point, worth] : contributions) gain += worth * need[point];
            if (gain > bestGain) std::tie(best, bestGain) = std::pair{photo, gain};
        }
        for (const auto& [point, worth] : candidates[best]) need[point] *= 1 - kCoveredShare * worth;
        ranked.push_back(best);
        candidates.erase(best);
    }
    return ranked;
}

void setDepthRange(ViewPlan& plan) {
    constexpr std::size_t kPointsPerOutlier = 100;    // At each end.
    constexpr float kNearer = 0.7f, kFarther = 1.5f;  // The surface goes on beyond its tie points.
    std::vector<float> depths;
    for (const Vec3f& seed : plan.seeds) depths.push_back(seed.z);
    std::sort(depths.begin(), depths.end());
    const std::size_t outliers = depths.size() / kPointsPerOutlier;
    plan.nearDepth = kNearer * depths[outliers];
    plan.farDepth = kFarther * depths[depths.size() - 1 - outliers];
}

/// Leaving out one photo can leave another with no partner, hence the loop.
void dropPhotosWithoutPartners(std::vector<ViewPlan>& plans) {
    for (std::size_t dropped = 1; dropped > 0;) {
        dropped = 0;
        for (ViewPlan& plan : plans)
            dropped += std::erase_if(plan.overlaps, [&](int other) { return plans[other].overlaps.empty(); });
    }
}

}  // namespace

std::vector<ViewPlan> planViews(const SparseModel& model, int sourceCount) {
    std::vector<ViewPlan> plans(model.photos.size());
    std::vector<std::vector<int>> pointsOf(plans.size());
    for (std::size_t index = 0; index < model.points.size(); ++index) {
        for (const Observation& observation : model.points[index].track) {
            const PhotoPose& pose = model.photos[observation.photo];
            const Vec3f seed = (pose.cameraFromWorld * model.points[index].position).as<float>();
            if (!pose.placed || !(seed.z > 0)) continue;
            pointsOf[observation.photo].push_back(int(index));
            plans[observation.photo].seeds.push_back(seed);
        }
    }
    std::vector<Vec3d> centres;
    for (const PhotoPose& pose : model.photos) centres.push_back(pose.cameraFromWorld.centre());
    parallelFor(plans.size(), [&](std::size_t photo) {
        const std::vector<int>& points = pointsOf[photo];
        if (points.empty()) return;
        const std::size_t stride = strideFor(model, points);
        Candidates candidates = candidatesOf(model, centres, int(photo), points, stride);
        plans[photo].nearest = mostSharing(candidates);
        std::vector<float> need(points.size(), 1);
        const std::vector<BareSpot> spots =
            bareSpotsOf(pinholeOf(model.lensOf(int(photo))), model.photos[photo].cameraFromWorld,
                        plans[photo].seeds, stride);
        addSpots(model, centres, int(photo), spots, candidates, need);
        plans[photo].overlaps = rank(std::move(candidates), std::move(need));
        setDepthRange(plans[photo]);
    });
    dropPhotosWithoutPartners(plans);
    for (ViewPlan& plan : plans) {
        plan.sources = plan.overlaps;
        plan.sources.resize(
            minOf(plan.sources.size(), std::size_t(clampTo(sourceCount, 1, kMaxStereoSources))));
    }
    return plans;
}

std::vector<int> workOrder(const std::vector<ViewPlan>& plans) {
    std::vector<int> order;
    std::vector<bool> taken(plans.size());
    for (int start = 0; start < int(plans.size()); ++start) {
        for (int photo = start; !taken[photo] && !plans[photo].sources.empty();) {
            taken[photo] = true;
            order.push_back(photo);
            const std::vector<int>& nearest = plans[photo].nearest;
            const auto next = std::find_if(nearest.begin(), nearest.end(), [&](int other) {
                return !taken[other] && !plans[other].sources.empty();
            });
            if (next != nearest.end()) photo = *next;
        }
    }
    return order;
}

}  // namespace maquette
