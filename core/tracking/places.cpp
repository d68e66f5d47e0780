#include "core/tracking/places.h"

#include <algorithm>

#include "core/align/search.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/features/feature_solver.h"
#include "core/matching/nearest.h"
#include "core/sfm/similarity_fit.h"
#include "core/tracking/places_kernels.h"

namespace maquette::tracking {
namespace {

constexpr int kMinInliers = 10;
constexpr int kTrials = 600;
const FeatureOptions kFeatureOptions{.maxCount = 600, .maxSide = 640};

struct PointPair {
    Vec3d query, known;

    /// Depth is noisy, and colour may sit a few pixels off it.
    [[nodiscard]] double tolerance() const {
        constexpr double kLeastM = 0.01, kShareOfDepth = 0.02;
        return kLeastM + kShareOfDepth * maxOf(query.z, known.z);
    }
};

Rigid3d motionOf(const std::vector<PointPair>& pairs) {
    std::vector<Vec3d> queries, known;
    for (const PointPair& pair : pairs) {
        queries.push_back(pair.query);
        known.push_back(pair.known);
    }
    return fitRigid(queries, known);
}

align::ScanPoints pointsOf(const icp::DepthPyramid& pyramid) {
    constexpr int kWideFrame = 400;  // A quarter of it is still 100 pixels.
    const int level = pyramid.level(0).camera.width >= kWideFrame ? 2 : 1;
    const Image<icp::Texel<float>> texels = pyramid.download(level);
    Geometry geometry;
    for (int y = 0; y < texels.height; ++y)
        for (int x = 0; x < texels.width; ++x)
            if (texels(x, y).depth > 0)
                geometry.positions.push_back(pyramid.level(level).camera.ray(x, y) * texels(x, y).depth);
    return geometry.positions.empty() ? align::ScanPoints() : align::pointsOf(geometry, Vec3d{});
}

std::vector<PointPair> inliersOf(std::vector<PointPair> pairs, const Rigid3d& knownFromQuery) {
    std::erase_if(pairs, [&](const PointPair& pair) {
        return norm(knownFromQuery * pair.query - pair.known) > pair.tolerance();
    });
    return pairs;
}

bool spanAlike(const PointPair& a, const PointPair& b) {
    const double length = norm(a.query - b.query);
    return length > 2 * a.tolerance() && std::abs(length - norm(a.known - b.known)) < a.tolerance();
}

/// The largest set that one rigid motion explains, by RANSAC.
std::vector<PointPair> rigidSubset(const std::vector<PointPair>& pairs) {
    std::vector<PointPair> best;
    Random random(1);
    const auto draw = [&] { return pairs[random.below(int(pairs.size()))]; };
    for (int trial = 0; trial < kTrials && pairs.size() >= kMinInliers && 3 * best.size() < 2 * pairs.size();
         ++trial) {
        const PointPair a = draw(), b = draw(), c = draw();
        if (!spanAlike(a, b) || !spanAlike(b, c) || !spanAlike(c, a)) continue;
        std::vector<PointPair> inliers = inliersOf(pairs, motionOf({a, b, c}));
        if (inliers.size() > best.size()) best = std::move(inliers);
    }
    return best.size() < kMinInliers ? best : inliersOf(pairs, motionOf(best));
}

std::vector<PointPair> distinctPairs(const Landmarks& query, const Landmarks& known, const BestTwo* nearest) {
    constexpr int kMostPercentOfSecond = 85;  // The ratio test.
    std::vector<PointPair> pairs;
    for (std::size_t i = 0; i < query.points.size(); ++i) {
        const auto [best, second] = nearest[i];
        if (best.index < 0 || 100 * best.distance >= kMostPercentOfSecond * second.distance) continue;
        if (query.points[i].z > 0 && known.points[best.index].z > 0)
            pairs.push_back({query.points[i].as<double>(), known.points[best.index].as<double>()});
    }
    return pairs;
}

}  // namespace

Landmarks findLandmarks(Backend& backend, int index, const Frame& frame, const icp::DepthPyramid& pyramid) {
    const icp::LevelView level = pyramid.level(0);
    Features features;
    if (frame.color.pixels.empty()) {
        DeviceImage<float> shaded(backend, level.camera.width, level.camera.height);
        forEachPixel(backend, shaded.width, shaded.height, ShadeShape{level, shaded.view()});
        features = findFeatures(backend, shaded.view(), kFeatureOptions);
    } else {
        features = findFeatures(backend, frame.color.view(), kFeatureOptions);
    }
    const Buffer<Keypoint> keypoints(backend, features.keypoints);
    Buffer<Vec3f> points(backend, keypoints.size());
    forEach(backend, keypoints.count(), LiftKeypoints{level, keypoints, points});
    Buffer<float> thumbnail(backend, square(MakeThumbnail::kSide));
    forEachPixel(backend, MakeThumbnail::kSide, MakeThumbnail::kSide, MakeThumbnail{level, thumbnail});
    return {index, points.download(), std::move(features.descriptors), thumbnail.download()};
}

std::vector<Recognition> recognise(Backend& backend, const Landmarks& query,
                                   const std::vector<const Landmarks*>& known) {
    std::vector<const Landmarks*> candidates = known;
    std::erase_if(candidates, [](const Landmarks* other) { return other->points.size() < kMinInliers; });
    candidates.resize(minOf<std::size_t>(candidates.size(), FindNearest::kMaxSearches));
    const std::size_t count = query.points.size();
    if (count < kMinInliers || candidates.empty()) return {};

    Buffer<BestTwo> results(backend, count * candidates.size());
    std::vector<Search> searches;
    for (const Landmarks* other : candidates)
        searches.push_back({.queries = query.descriptors.span().data,
                            .targets = other->descriptors.span().data,
                            .results = results.span().data + searches.size() * count,
                            .queryCount = int(count),
                            .targetCount = int(other->points.size())});
    const Buffer<Search> queued(backend, searches);
    runTuned(backend, FindNearest{queued, descriptorBits(kFeatureOptions.descriptor), int(count)});
    const std::vector<BestTwo> nearest = results.download();

    std::vector<Recognition> found(candidates.size());
    parallelFor(candidates.size(), [&](std::size_t i) {
        const std::vector<PointPair> inliers =
            rigidSubset(distinctPairs(query, *candidates[i], &nearest[i * count]));
        if (inliers.size() >= kMinInliers)
            found[i] = {candidates[i]->frame, int(inliers.size()), motionOf(inliers).as<float>()};
    });
    std::erase_if(found, [](const Recognition& one) { return one.frame < 0; });
    std::stable_sort(found.begin(), found.end(),
                     [](const auto& a, const auto& b) { return a.inliers > b.inliers; });
    return found;
}

std::vector<int> lookAlikes(const Landmarks& query, const std::vector<const Landmarks*>& known) {
    constexpr float kMostDifference = 0.35f;
    std::vector<std::pair<float, int>> ranked;
    for (const Landmarks* other : known) {
        float sum = 0, count = 0;
        for (std::size_t i = 0; i < query.thumbnail.size(); ++i) {
            const auto [near, far] = std::minmax(query.thumbnail[i], other->thumbnail[i]);
            if (near <= 0) continue;
            sum += 1 - near / far;
            ++count;
        }
        if (count >= kMinInliers && sum < kMostDifference * count)
            ranked.emplace_back(sum / count, other->frame);
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<int> frames;
    for (const auto& [difference, frame] : ranked) frames.push_back(frame);
    return frames;
}

std::vector<Rigid3f> guessByShape(Backend& backend, const icp::DepthPyramid& source,
                                  const icp::DepthPyramid& target) {
    constexpr int kCells = 1200, kGuesses = 2;
    align::ScanPoints sourcePoints = pointsOf(source), targetPoints = pointsOf(target);
    if (minOf(sourcePoints.positions.size(), targetPoints.positions.size()) < kCells / 4) return {};
    const float cell = align::cellSizeFor(sourcePoints.positions, kCells);
    const align::Scan from =
        align::prepareScan(backend, align::thinScan(std::move(sourcePoints), cell), cell);
    const align::Scan to = align::prepareScan(backend, align::thinScan(std::move(targetPoints), cell), cell);
    if (!from.usable() || !to.usable()) return {};
    std::vector<Rigid3f> guesses;
    for (const Rigid3d& pose : align::searchPoses(backend, from, to, cell, kGuesses, 0))
        guesses.push_back(
            (Rigid3d{.translation = to.middle} * pose * Rigid3d{.translation = -from.middle}).as<float>());
    return guesses;
}

double viewChange(const Rigid3d& worldFromA, const Rigid3d& worldFromB, double typicalDepthM) {
    const Rigid3d aFromB = inverse(worldFromA) * worldFromB;
    return std::hypot(norm(axisAngleOf(aFromB.rotation)), norm(aFromB.translation) / typicalDepthM);
}

}  // namespace maquette::tracking
