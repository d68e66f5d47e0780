#include "core/stereo/view_plan.h"

#include <algorithm>
#include <map>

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
    const double angle = degrees(std::atan2(norm(cross(toReference, toSource)), dot(toReference, toSource)));
    const double byAngle = angle < 10 ? std::pow(angle / 10, 1.5) : 1 / (1 + square((angle - 10) / 30));
    const double scale = norm(toReference) * sourceFocal / (norm(toSource) * referenceFocal);
    return float(byAngle * square(minOf(1.0, 1.5 * minOf(scale, 1 / scale))));
}

Candidates candidatesOf(const SparseModel& model, const std::vector<Vec3d>& centres, int photo,
                        const std::vector<int>& points) {
    Candidates candidates;
    std::size_t observations = 0;
    for (const int point : points) observations += model.points[point].track.size();
    const std::size_t stride =
        maxOf(ceilDiv(points.size(), kMaxPointsPerPhoto), ceilDiv(observations, kMaxObservationsPerPhoto));
    for (std::size_t i = 0; i < points.size(); i += stride) {
        const TiePoint& point = model.points[points[i]];
        for (const Observation& other : point.track) {
            if (other.photo == photo || !model.photos[other.photo].placed) continue;
            const float worth = worthOf(centres[photo] - point.position, model.lensOf(photo).fx,
                                        centres[other.photo] - point.position, model.lensOf(other.photo).fx);
            if (worth > 1e-3f) candidates[other.photo].push_back({int(i), worth});
        }
    }
    std::erase_if(candidates, [](const auto& entry) { return entry.second.size() < kFewestSharedPoints; });
    return candidates;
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
std::vector<int> rank(Candidates candidates, std::size_t pointCount) {
    std::vector<float> need(pointCount, 1);
    std::vector<int> ranked;
    while (!candidates.empty() && ranked.size() < kMaxOverlaps) {
        int best = -1;
        float bestGain = -1;
        for (const auto& [photo, contributions] : candidates) {
            float gain = 0;
            for (const auto& [point, worth] : contributions) gain += worth * need[point];
            if (gain > bestGain) std::tie(best, bestGain) = std::pair{photo, gain};
        }
        for (const auto& [point, worth] : candidates[best]) need[point] *= 1 - 0.4f * worth;
        ranked.push_back(best);
        candidates.erase(best);
    }
    return ranked;
}

void setDepthRange(ViewPlan& plan) {
    std::vector<float> depths;
    for (const Vec3f& seed : plan.seeds) depths.push_back(seed.z);
    std::sort(depths.begin(), depths.end());
    const std::size_t outliers = depths.size() / 100;
    plan.nearDepth = 0.7f * depths[outliers];
    plan.farDepth = 1.5f * depths[depths.size() - 1 - outliers];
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
        Candidates candidates = candidatesOf(model, centres, int(photo), points);
        plans[photo].nearest = mostSharing(candidates);
        plans[photo].overlaps = rank(std::move(candidates), points.size());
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
