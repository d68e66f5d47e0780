#include "core/matching/match_batch.h"

#include <numeric>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/matching/guided_kernels.h"

namespace maquette {
namespace {

void requireComparable(const std::vector<MatchPhoto>& photos) {
    int sharedBits = 0;
    for (const MatchPhoto& photo : photos) {
        const std::size_t count = photo.features->keypoints.size();
        if (count == 0) continue;
        const int bits = photo.features->descriptorBits;
        require(bits == 256 || bits == 512 || bits == 1024 || bits == 2048, "a supported descriptor length");
        require(photo.features->descriptors.size() >= count * bits / 32, "a descriptor for each keypoint");
        if (sharedBits != 0 && bits != sharedBits)
            throw Error({.code = "mixed_descriptors",
                         .subject = "features",
                         .cause = "the photos have descriptors of different lengths",
                         .remedy = "Use one descriptor for all photos."});
        if (count > kMaxTargets)
            throw Error({.code = "too_many_features",
                         .subject = "features",
                         .cause = "a photo has more than " + std::to_string(kMaxTargets) + " features",
                         .remedy = "Ask for fewer features."});
        sharedBits = bits;
    }
}

/// In the units of the frame.
float maxErrorOf(const PhotoFrame& frame, const MatchOptions& options) {
    const float automatic = defaultMaxErrorPx(frame.lens.width, frame.lens.height);
    return (options.maxErrorPx > 0 ? options.maxErrorPx : automatic) / float(frame.unitPx());
}

void setTolerances(PairTask& task, const PhotoFrame& first, const PhotoFrame& second,
                   const MatchOptions& options) {
    task.optics = {first.focal(),
                   second.focal(),
                   (maxErrorOf(first, options) + maxErrorOf(second, options)) / 2,
                   {first.bend(), second.bend()}};
    const bool sameSize = first.lens.width == second.lens.width && first.lens.height == second.lens.height;
    task.stillRadius = sameSize ? task.optics.maxError : 0;
}

}  // namespace

std::vector<PreparedPhoto> preparePhotos(Backend& backend, const std::vector<MatchPhoto>& photos) {
    requireComparable(photos);
    std::vector<PreparedPhoto> prepared(photos.size());
    parallelFor(photos.size(), [&](std::size_t i) {
        const Features& features = *photos[i].features;
        PhotoFrame frame{photos[i].lens};
        frame.lens.width = features.width;
        frame.lens.height = features.height;
        std::vector<Vec2f> points;
        points.reserve(features.keypoints.size());
        for (const Keypoint& keypoint : features.keypoints)
            points.push_back(frame.pointOf(keypoint.position));
        prepared[i] = {&features, frame, Buffer<Vec2f>(backend, points)};
    });
    return prepared;
}

template <class Kernel>
void MatchBatch::forEachQuery(const Kernel& kernel) {
    forEachPixel(backend_, maxQueryCount_, tasks_.count(), kernel);
}

MatchBatch::MatchBatch(Backend& backend, const std::vector<PreparedPhoto>& photos, std::vector<Vec2i> pairs,
                       const MatchOptions& options, int maxFeatures)
    : backend_(backend), photos_(photos), pairs_(std::move(pairs)), options_(options) {
    int queryCount = 0;
    for (const Vec2i pair : pairs_) {
        const PreparedPhoto &first = photos[pair.x], &second = photos[pair.y];
        hostTasks_.push_back({first.features->descriptors.span().data,
                              second.features->descriptors.span().data, first.points.span().data,
                              second.points.span().data, minOf(first.points.count(), maxFeatures),
                              minOf(second.points.count(), maxFeatures), queryCount});
        queryCount += hostTasks_.back().firstCount;
        maxQueryCount_ = maxOf(maxQueryCount_, hostTasks_.back().firstCount);
        if (!first.points.empty()) descriptorBits_ = first.features->descriptorBits;
    }
    tasks_ = {backend, hostTasks_};
    nearest_ = Buffer<BestTwo>(backend, queryCount);
    fates_ = Buffer<MatchFate>(backend, queryCount);
    ranks_ = Buffer<std::uint32_t>(backend, queryCount + 1);
    const Buffer<Search> searches = forwardSearches(nearest_);
    runTuned(backend, FindNearest{searches, descriptorBits_, maxQueryCount_, options.path});
    forEach(backend, queryCount, StartFates{view()});
}

Buffer<Search> MatchBatch::forwardSearches(Span<BestTwo> results) const {
    std::vector<Search> searches;
    for (const PairTask& task : hostTasks_)
        searches.push_back({task.firstDescriptors, nullptr, task.secondDescriptors,
                            results.data + task.offset, task.firstCount, task.secondCount});
    return {backend_, searches};
}

DistanceTest MatchBatch::distanceTest() const {
    return {options_.acceptance, options_.ratio, options_.marginBits};
}

void MatchBatch::testDistances() {
    forEach(backend_, fates_.count(), TestDistances{view(), distanceTest()});
}

void MatchBatch::crossCheck() {
    crossCheck(false);
}

// Only the neighbours of kept queries are looked up in the other direction. Those are few, so this costs
// less than keeping the best of every column during the first search.
void MatchBatch::crossCheck(bool inBand) {
    rankKept();
    Buffer<int> selection(backend_, fates_.size());
    Buffer<BestTwo> returned(backend_, fates_.size());
    Buffer<Search> searches(backend_, tasks_.size());
    forEachQuery(PlanReturn{view(), ranks_, selection, returned, searches});
    if (inBand)
        forEachQuery(FindNearestInBand{view(), searches, descriptorBits_ / 32, true});
    else
        runTuned(backend_, FindNearest{searches, descriptorBits_, maxQueryCount_, options_.path});
    forEachQuery(TestReturn{view(), ranks_, returned});
}

void MatchBatch::verify() {
    for (std::size_t i = 0; i < pairs_.size(); ++i)
        setTolerances(hostTasks_[i], photos_[pairs_[i].x].frame, photos_[pairs_[i].y].frame, options_);
    tasks_.upload(hostTasks_);
    verdicts_ = Buffer<PairVerdict>(backend_, pairs_.size());
    verdicts_.fillBytes(0);
    candidateCounts_ = keptCounts();
    forEachQuery(SetStillAside{view()});
    rankKept();
    const Buffer<Match> candidates = listKept(candidateCounts_);
    runTuned(backend_, EstimateGeometries{view(), ranks_, candidates, options_.minInliers, options_.seed});
    testGeometry();
}

void MatchBatch::testGeometry() {
    forEachQuery(TestGeometry{view()});
    forEachQuery(SettleWeakPairs{view(), options_.minInliers});
}

void MatchBatch::matchAlongEpipolarLines() {
    // Pairs without a moving geometry have no lines to search along. They sit out as pairs with no queries.
    const std::vector<PairVerdict> before = verdicts_.download();
    const std::vector<PairTask> allTasks = hostTasks_;
    for (std::size_t i = 0; i < before.size(); ++i)
        if (!before[i].isLinked()) hostTasks_[i].firstCount = 0;
    tasks_.upload(hostTasks_);
    {
        Buffer<BestTwo> guided(backend_, nearest_.size());
        const Buffer<Search> searches = forwardSearches(guided);
        forEachQuery(FindNearestInBand{view(), searches, descriptorBits_ / 32, false});
        forEachQuery(AdoptGuided{view(), guided, distanceTest()});
    }
    if (options_.crossCheck) crossCheck(true);
    forEach(backend_, tasks_.count(), ClearInlierCounts{view()});
    forEachQuery(SetStillAside{view()});
    testGeometry();
    hostTasks_ = allTasks;
    tasks_.upload(hostTasks_);
}

void MatchBatch::rankKept() {
    forEach(backend_, ranks_.count(), FlagKept{fates_, ranks_});
    backend_.exclusiveScan(ranks_);
}

std::vector<int> MatchBatch::keptCounts() {
    rankKept();
    Buffer<int> counts(backend_, tasks_.size());
    forEach(backend_, counts.count(), CountKept{tasks_, ranks_, counts});
    return counts.download();
}

Buffer<Match> MatchBatch::listKept(const std::vector<int>& counts) {
    Buffer<Match> matches(backend_, std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
    forEachQuery(ListKept{view(), ranks_, matches});
    return matches;
}

void MatchBatch::describeGeometry(const PairVerdict& verdict, VerifiedPair& result) const {
    PhotoPair& pair = result.pair;
    result.backdropCount = verdict.backdropCount;
    if (!verdict.isLinked()) {
        result.isStill = verdict.stillCount >= options_.minInliers;
        if (!result.isStill) return;
        pair.homography = Mat3d::identity();
        pair.homographyInlierCount = verdict.stillCount;
        return;
    }
    const PhotoFrame &from = photos_[pair.first].frame, &to = photos_[pair.second].frame;
    pair.secondFromFirst = poseInDouble(verdict.geometry.pose);
    pair.essentialInlierCount = verdict.essentialInlierCount;
    if (from.isSphere() || to.isSphere()) {
        pair.secondFromFirst = Rigid3d{transposed(to.frameFromCamera()), {}} * pair.secondFromFirst *
                               Rigid3d{from.frameFromCamera(), {}};
        return;
    }
    const Mat3d first = from.pointFromPixel(), second = to.pointFromPixel();
    pair.fundamental = transposed(second) * verdict.geometry.fundamental.as<double>() * first;
    pair.homography = inverse(second) * verdict.geometry.homography.matrix.as<double>() * first;
    pair.homographyInlierCount = verdict.homographyInlierCount;
}

std::vector<VerifiedPair> MatchBatch::geometries() const {
    const std::vector<PairVerdict> verdicts = verdicts_.download();
    std::vector<VerifiedPair> results(pairs_.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
        results[i].pair = {.first = pairs_[i].x, .second = pairs_[i].y};
        if (!verdicts.empty()) describeGeometry(verdicts[i], results[i]);
    }
    return results;
}

std::vector<VerifiedPair> MatchBatch::results() {
    const std::vector<int> counts = keptCounts();
    const std::vector<Match> matches = listKept(counts).download();
    std::vector<VerifiedPair> results = geometries();
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    parallelFor(results.size(), [&](std::size_t i) {
        results[i].pair.candidateCount = candidateCounts_.empty() ? counts[i] : candidateCounts_[i];
        results[i].pair.inliers.assign(matches.begin() + starts[i], matches.begin() + starts[i] + counts[i]);
    });
    return results;
}

}  // namespace maquette
