#include "core/object/sittings.h"

#include <map>

#include "core/base/partition.h"
#include "core/base/placed_photos.h"
#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/object/masks.h"
#include "core/object/sketch.h"

namespace maquette::object {
namespace {

/// Fewer photos than this give no model of their own.
constexpr std::size_t kFewestOfASitting = 5;

/// The plane that most of the points lie on, if it has a good share of them.
std::optional<SupportPlane> commonestPlane(const std::vector<Vec3f>& points, float tolerance) {
    constexpr int kTrials = 500;
    constexpr double kLeastShare = 0.2;
    std::optional<SupportPlane> best;
    double most = kLeastShare * double(points.size());
    for (int trial = 0; trial < kTrials && !points.empty(); ++trial) {
        Random random(3, trial);
        const auto draw = [&] { return points[random.below(int(points.size()))]; };
        const Vec3f a = draw(), b = draw(), c = draw(), normal = normalized(cross(b - a, c - a));
        const SupportPlane plane{normal, dot(normal, a), tolerance};
        const auto count = double(std::ranges::count_if(
            points, [&](Vec3f point) { return std::abs(plane.heightOf(point)) < tolerance; }));
        if (norm(normal) > 0 && count > most) best = plane, most = count;
    }
    return best;
}

/// Of the tie points off the support, the half that the cameras look at most.
std::vector<bool> innerTies(const SparseModel& model, const Gaze& gaze) {
    constexpr float kThickness = 0.03f;  // Of the radius.
    constexpr std::size_t kSample = 2000;
    std::vector<Vec3f> near;
    const auto distanceOf = [&](Vec3f point) { return norm(point.as<double>() - gaze.focus); };
    for (const TiePoint& point : model.points)
        if (distanceOf(point.position.as<float>()) < gaze.radius) near.push_back(point.position.as<float>());
    const std::optional<SupportPlane> plane =
        commonestPlane(thinned(near, kSample), kThickness * float(gaze.radius));
    const auto isOnPlane = [&](Vec3f point) {
        return plane && std::abs(plane->heightOf(point)) < plane->tolerance;
    };
    std::erase_if(near, isOnPlane);
    const double reach = quantile(near, 0.5, distanceOf);
    std::vector<bool> isInner;
    for (const TiePoint& point : model.points)
        isInner.push_back(distanceOf(point.position.as<float>()) < reach &&
                          !isOnPlane(point.position.as<float>()));
    return isInner;
}

struct Shared {
    int all = 0, inner = 0;
};

std::map<std::pair<int, int>, Shared> sharedTies(const SparseModel& model, const std::vector<bool>& isInner) {
    // Of a longer track, each sighting is paired only with so many others, spread over it.
    constexpr std::size_t kMostPartners = 12, kMostPoints = 50'000;
    std::map<std::pair<int, int>, Shared> shared;
    for (std::size_t point = 0; point < model.points.size();
         point += ceilDiv(model.points.size(), kMostPoints)) {
        const std::vector<Observation>& track = model.points[point].track;
        for (std::size_t a = 0; a < track.size(); ++a) {
            for (std::size_t b = a + 1; b < track.size(); b += ceilDiv(track.size(), kMostPartners)) {
                Shared& pair = shared[std::minmax(track[a].photo, track[b].photo)];
                ++pair.all;
                pair.inner += isInner[point] ? 1 : 0;
            }
        }
    }
    return shared;
}

double shareSeenThrough(const Sitting& witness, const Sitting& other, const Similarity& witnessFromOther) {
    constexpr std::size_t kPoints = 5000;
    std::vector<Vec3f> points = thinned(other.object.points, kPoints);
    for (Vec3f& point : points) point = (witnessFromOther * point.as<double>()).as<float>();
    return double(std::ranges::count(seenThrough(points, witness.object.cell, witness.maps), 1)) /
           double(points.size());
}

}  // namespace

std::vector<SparseModel> splitIntoSittings(const SparseModel& model, const Gaze& gaze) {
    // Two photos are of one sitting if the object has at least a quarter of its usual share in their ties.
    constexpr int kFewestInner = 5;
    constexpr double kLeastOfUsual = 0.25;
    constexpr int kAddedTies = 10 * kFewestInner;  // So that a pair with few ties does not set what is usual.
    const std::map<std::pair<int, int>, Shared> shared = sharedTies(model, innerTies(model, gaze));
    std::vector<double> bestShare(model.photos.size());
    for (const auto& [pair, ties] : shared)
        for (const int photo : {pair.first, pair.second})
            bestShare[photo] = maxOf(bestShare[photo], double(ties.inner) / (ties.all + kAddedTies));
    Partition sets(model.photos.size());
    for (const auto& [pair, ties] : shared)
        if (ties.inner >=
            maxOf<double>(kFewestInner,
                          kLeastOfUsual * minOf(bestShare[pair.first], bestShare[pair.second]) * ties.all))
            sets.join(pair.first, pair.second);

    std::map<int, std::vector<int>> groups;
    for (const int photo : placedIn(model)) groups[sets.rootOf(photo)].push_back(photo);
    std::erase_if(groups, [](const auto& group) { return group.second.size() < kFewestOfASitting; });
    if (groups.size() < 2) return {model};
    std::vector<SparseModel> sittings;
    for (const auto& [first, photos] : groups) sittings.push_back(withOnly(model, photos));
    return sittings;
}

Features featuresOn(const Sitting& sitting, int photo, const Features& all, std::vector<int>& numbers) {
    const Silhouette outline(sitting.object.points, sitting.object.cell, sitting.model.lensOf(photo),
                             sitting.model.photos[photo].cameraFromWorld);
    const std::vector<std::uint32_t> descriptors = all.descriptors.download();
    const std::ptrdiff_t words = all.descriptorBits / 32;
    Features own{.width = all.width, .height = all.height, .descriptorBits = all.descriptorBits};
    std::vector<std::uint32_t> kept;
    for (int number = 0; number < int(all.keypoints.size()); ++number) {
        if (!outline.holds(all.keypoints[number].position)) continue;
        numbers.push_back(number);
        own.keypoints.push_back(all.keypoints[number]);
        own.colors.push_back(all.colors[number]);
        kept.insert(kept.end(), descriptors.begin() + number * words,
                    descriptors.begin() + (number + 1) * words);
    }
    if (!kept.empty()) own.descriptors = {*all.descriptors.backend(), kept};
    return own;
}

double clashOf(const Sitting& a, const Sitting& b, const Similarity& aFromB) {
    return maxOf(shareSeenThrough(a, b, aFromB), shareSeenThrough(b, a, inverse(aFromB)));
}

}  // namespace maquette::object
