#pragma once

#include "core/matching/batch_kernels.h"

namespace maquette {

/// A photo with its keypoints in the back end's memory, in the units of its frame.
struct PreparedPhoto {
    const Features* features = nullptr;
    PhotoFrame frame;
    Buffer<Vec2f> points;
};

/// Throws unless the photos' descriptors can be compared with each other.
[[nodiscard]] std::vector<PreparedPhoto> preparePhotos(Backend& backend,
                                                       const std::vector<MatchPhoto>& photos);

struct VerifiedPair {
    PhotoPair pair;         ///< Without inliers if the photos are not linked.
    int backdropCount = 0;  ///< Still matches that contradict the moving ones.
    bool isStill = false;   ///< The still matches are all that links the photos.
};

/// Some pairs of photos on their way through the tests, which must be called in the order given here. Each
/// runs on all pairs at once, and no pair's result depends on the others.
class MatchBatch {
public:
    /// An upper bound on the working memory for each feature of a pair's first photo.
    static constexpr std::size_t kBytesPerQuery = 64;

    /// Finds the nearest neighbours, among the first `maxFeatures` of each photo. `pairs` holds indices into
    /// `photos`. Both `photos` and `options` must outlive the batch.
    MatchBatch(Backend& backend, const std::vector<PreparedPhoto>& photos, std::vector<Vec2i> pairs,
               const MatchOptions& options, int maxFeatures = kMaxTargets);

    void testDistances();
    void crossCheck();
    void verify();
    void matchAlongEpipolarLines();

    /// For each pair, how many matches have passed every test so far.
    [[nodiscard]] std::vector<int> keptCounts();
    /// The results without their matches, which stay in the back end's memory.
    [[nodiscard]] std::vector<VerifiedPair> geometries() const;
    [[nodiscard]] std::vector<VerifiedPair> results();
    [[nodiscard]] BatchView view() { return {tasks_, nearest_, fates_, verdicts_}; }
    [[nodiscard]] const Buffer<BestTwo>& nearest() const { return nearest_; }

private:
    template <class Kernel>
    void forEachQuery(const Kernel& kernel);
    [[nodiscard]] Buffer<Search> forwardSearches(Span<BestTwo> results) const;
    [[nodiscard]] DistanceTest distanceTest() const;
    /// Brings `ranks_` up to date with the fates.
    void rankKept();
    /// Requires current ranks, and `counts` no smaller than the numbers of kept matches.
    [[nodiscard]] Buffer<Match> listKept(const std::vector<int>& counts);
    void crossCheck(bool inBand);
    void testGeometry();
    void describeGeometry(const PairVerdict& verdict, VerifiedPair& result) const;

    Backend& backend_;
    const std::vector<PreparedPhoto>& photos_;
    std::vector<Vec2i> pairs_;
    const MatchOptions& options_;
    int descriptorBits_ = 256;
    int maxQueryCount_ = 1;
    std::vector<PairTask> hostTasks_;
    std::vector<int> candidateCounts_;  ///< Empty before verification.
    Buffer<PairTask> tasks_;
    Buffer<BestTwo> nearest_;
    Buffer<MatchFate> fates_;
    Buffer<std::uint32_t> ranks_;
    Buffer<PairVerdict> verdicts_;
};

}  // namespace maquette
