#include "core/align/facing.h"

#include <algorithm>
#include <queue>

#include "core/align/normal_kernels.h"
#include "core/base/launch.h"
#include "core/base/random.h"

namespace maquette::align {
namespace {

/// The share of probes that noise in the normals makes seem to be seen from two sides.
constexpr float kMostTorn = 0.03f;
/// A file that names its sensor's place, and rays that fan out from one, excuse more.
constexpr float kMostTornIfStated = 5 * kMostTorn, kMostTornIfSensed = 3 * kMostTorn;
constexpr float kFarRadii = 1000;  ///< From this far, rays are as good as parallel.
using Ring = Neighbours<12>;

Ring ringOf(const PointTree& tree, int index) {
    Ring ring;
    tree.view().visit(tree.points[index], ring);
    return ring;
}

std::vector<Probe> probesOf(const UnsidedScan& scan, const std::vector<Vec3f>& normals) {
    constexpr int kProbes = 600;
    constexpr float kSmoothCosine = 0.8f;  // Across a sharper edge, two normals' sides cannot be compared.
    const std::vector<Vec3f>& points = scan.tree.points;
    std::vector<Probe> probes;
    for (int i = 0; i < std::ssize(points); i += int(points.size()) / kProbes + 1) {
        const Ring ring = ringOf(scan.tree, i);
        float count = 0;
        for (int k = 0; k < ring.count; ++k) count += scan.counts[ring.indices[k]];
        const int other = ring.indices[ring.count - 1];
        const float agreement = dot(normals[i], normals[other]);
        if (std::abs(agreement) < kSmoothCosine) continue;
        probes.push_back({points[i], normals[i], points[other],
                          agreement < 0 ? -normals[other] : normals[other],
                          std::log(count / ring.squaredReach)});
    }
    float mean = 0;
    for (const Probe& probe : probes) mean += probe.logDensity / float(probes.size());
    for (Probe& probe : probes) probe.logDensity -= mean;
    return probes;
}

void face(Vec3f viewpoint, const std::vector<Vec3f>& points, std::vector<Vec3f>& normals) {
    for (std::size_t i = 0; i < points.size(); ++i)
        if (dot(normals[i], viewpoint - points[i]) < 0) normals[i] = -normals[i];
}

/// Turns the members so that they bulge outward or, if they are flat, face up.
void faceOutward(const std::vector<int>& members, const std::vector<Vec3f>& points,
                 std::vector<Vec3f>& normals) {
    constexpr float kUpwardLean = 0.02f;  // It decides only where nothing bulges.
    Vec3f centre;
    for (const int i : members) centre += points[i] / float(members.size());
    float bulge = 0;
    for (const int i : members)
        bulge += dot(normals[i], normalized(points[i] - centre)) + kUpwardLean * normals[i].z;
    for (const int i : members) normals[i] *= bulge < 0 ? -1 : 1;
}

/// For a cloud that no one sensor saw: each normal hands its side on, over the flattest joins first.
void propagate(const PointTree& tree, std::vector<Vec3f>& normals) {
    std::vector<bool> reached(normals.size());
    for (int start = 0; start < std::ssize(normals); ++start) {
        std::vector<int> piece;
        std::priority_queue<std::tuple<float, int, int>> joins;
        for (joins.emplace(0, start, start); !joins.empty();) {
            const auto [flatness, from, to] = joins.top();
            joins.pop();
            if (reached[to]) continue;
            reached[to] = true;
            piece.push_back(to);
            // Mirrored along the join, a normal follows a tight bend too.
            const auto carried = [&](int a, int b) {
                const Vec3f along = normalized(tree.points[b] - tree.points[a]);
                return dot(normals[a] - along * (2 * dot(along, normals[a])), normals[b]);
            };
            if (carried(from, to) < 0) normals[to] = -normals[to];
            const Ring ring = ringOf(tree, to);
            for (int k = 1; k < ring.count; ++k)
                if (const int next = ring.indices[k]; !reached[next])
                    joins.emplace(std::abs(carried(to, next) * dot(normals[to], normals[next])), to, next);
        }
        faceOutward(piece, tree.points, normals);
    }
}

class ViewpointSearch {
public:
    struct Found {
        Vec3f place;
        ViewpointScore score;
    };

    ViewpointSearch(Backend& backend, const std::vector<Probe>& probes)
        : backend_(backend), probes_(backend, probes) {
        for (const Probe& probe : probes) {
            radius_ += norm(probe.point) / float(probes.size());
            plainUnevenness_ += square(probe.logDensity) / float(probes.size());
        }
    }

    [[nodiscard]] Found bestOf(const std::vector<Vec3f>& places) const {
        const Buffer<Vec3f> viewpoints(backend_, places);
        Buffer<ViewpointScore> scored(backend_, places.size());
        forEach(backend_, viewpoints.count(), ScoreViewpoints{probes_, viewpoints, scored});
        const std::vector<ViewpointScore> scores = scored.download();
        const auto best = std::ranges::min_element(scores, {}, &ViewpointScore::cost);
        return {places[best - scores.begin()], *best};
    }

    /// Tries places from within the scan to far outside it, then ever closer around the best.
    [[nodiscard]] Found search() const {
        constexpr std::size_t kFirstPlaces = 512, kCloserPlaces = 64;
        Random random(0);
        const auto jitter = [&] { return Vec3f{random.normal(), random.normal(), random.normal()}; };
        std::vector<Vec3f> places(kFirstPlaces);
        for (Vec3f& place : places)
            place = normalized(jitter()) * (radius_ * std::exp(random.uniform(-2, 3)));
        Found best = bestOf(places);
        places.resize(kCloserPlaces);
        for (const float reach : {0.3f, 0.2f, 0.1f, 0.05f}) {
            for (Vec3f& place : places)
                place = best.place + jitter() * (reach * maxOf(norm(best.place), radius_));
            places[0] = best.place;
            best = bestOf(places);
        }
        return best;
    }

    [[nodiscard]] Vec3f farAlong(Vec3f place) const { return normalized(place) * (kFarRadii * radius_); }

    /// Parallel rays fit a sensor on either side equally well; only rays that fan out tell which it was.
    [[nodiscard]] bool showsSensor(const Found& found) const {
        constexpr float kMostUnevenness = 0.6f;  // The place must explain much of how the density varies.
        constexpr float kMostCost = 0.8f, kLeastGain = 0.01f;  // And do so clearly better than parallel rays.
        return found.score.unevenness < kMostUnevenness * plainUnevenness_ &&
               found.score.cost() < kMostCost * bestOf({farAlong(found.place)}).score.cost() - kLeastGain;
    }

    /// Most files have the sensor at their origin. One that is well outside the points is believed if it can
    /// be.
    [[nodiscard]] bool isPlausibleOrigin(const Found& origin, const Found& best) const {
        constexpr float kMostCost = 1.3f, kCostSlack = 0.02f;  // It need only be nearly as good as the best.
        // A nearer origin may be the model's own, and a farther one that of a map.
        constexpr float kNearestRadii = 2, kFarthestRadii = 50;
        const float distance = norm(origin.place);
        return origin.score.torn < kMostTorn &&
               origin.score.cost() < kMostCost * best.score.cost() + kCostSlack &&
               ((distance > kNearestRadii * radius_ && distance < kFarthestRadii * radius_) ||
                showsSensor(origin));
    }

private:
    Backend& backend_;
    Buffer<Probe> probes_;
    float radius_ = 0, plainUnevenness_ = 0;
};

/// Normals that a program fitted and never turned to one side are no help.
bool takeGivenSides(const UnsidedScan& scan, std::vector<Vec3f>& normals) {
    constexpr int kTrials = 500, kTrialsPerDoubt = 10;
    constexpr float kLeastMean = 0.5f;  // Within a cell, normals of both sides cancel.
    if (scan.givenNormals.empty()) return false;
    int trials = 0, doubts = 0;
    for (int i = 0; i < std::ssize(normals); i += int(normals.size()) / kTrials + 1, ++trials) {
        const Ring ring = ringOf(scan.tree, i);
        const Vec3f given = scan.givenNormals[i] / scan.counts[i];
        if (norm(given) < kLeastMean || dot(given, scan.givenNormals[ring.indices[ring.count / 2]]) < 0)
            ++doubts;
    }
    if (kTrialsPerDoubt * doubts > trials) return false;
    for (std::size_t i = 0; i < normals.size(); ++i)
        if (dot(normals[i], scan.givenNormals[i]) < 0) normals[i] = -normals[i];
    return true;
}

}  // namespace

Facing chooseSides(Backend& backend, const UnsidedScan& scan, std::vector<Vec3f>& normals) {
    const std::vector<Vec3f>& points = scan.tree.points;
    const auto seenFrom = [&](Vec3f viewpoint, float confidence) {
        face(viewpoint, points, normals);
        return Facing{confidence, viewpoint};
    };
    if (takeGivenSides(scan, normals)) return {kStated};
    const std::vector<Probe> probes = probesOf(scan, normals);
    if (probes.empty()) return {};
    const ViewpointSearch search(backend, probes);
    if (scan.viewpoint && search.bestOf({*scan.viewpoint}).score.torn < kMostTornIfStated)
        return seenFrom(*scan.viewpoint, kStated);

    const ViewpointSearch::Found best = search.search();
    if (search.isPlausibleOrigin(search.bestOf({scan.fileOrigin}), best))
        return seenFrom(scan.fileOrigin, kSensed);
    if (best.score.torn < kMostTornIfSensed && search.showsSensor(best)) return seenFrom(best.place, kSensed);
    if (best.score.torn > kMostTorn) {
        propagate(scan.tree, normals);
        return {kGuessed};
    }
    face(best.place, points, normals);
    faceOutward(scan.tree.order, points, normals);
    return {kGuessed};
}

}  // namespace maquette::align
