#include "core/matching/match_solver.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/snapshot.h"
#include "core/matching/match_batch.h"
#include "core/matching/pair_planner.h"
#include "core/matching/retrieval.h"

namespace maquette {
namespace {

/// The screen compares this many of each photo's most important features.
constexpr int kScreenFeatures = 512;
/// All pairs are matched for this many photos, and for more while it takes no more comparisons than this.
constexpr std::size_t kFewPhotos = 24;
constexpr double kCheapComparisons = 4e10;
/// The screen takes all pairs of up to this many photos, and beyond that a shortlist for each photo.
constexpr std::size_t kMostPhotosScreenedInFull = 300;
constexpr int kShortlistLength = 40;
/// The comparisons of one step, and of the steps that a GPU merges when nobody watches.
constexpr double kStepComparisons = 1.5e9, kMergedComparisons = 2e11;
/// What a pair costs besides its comparisons, in comparisons.
constexpr double kPairOverhead = 3e5;
constexpr float kScreenShare = 0.15f;

bool needsScreen(const std::vector<PreparedPhoto>& photos, PairChoice choice) {
    if (choice != PairChoice::Auto) return choice != PairChoice::All;
    double features = 0, comparisons = 0;
    for (const PreparedPhoto& photo : photos) {
        comparisons += features * photo.points.count() + kPairOverhead * double(photos.size()) / 2;
        features += photo.points.count();
    }
    return photos.size() > kFewPhotos && comparisons > kCheapComparisons;
}

std::vector<std::optional<Vec3d>> positionsOf(const std::vector<MatchPhoto>& photos) {
    std::vector<std::optional<Vec3d>> positions;
    for (const MatchPhoto& photo : photos) positions.push_back(photo.position);
    return positions;
}

std::vector<Vec2i> allPairs(int photoCount) {
    std::vector<Vec2i> pairs;
    for (int first = 0; first < photoCount; ++first)
        for (int second = first + 1; second < photoCount; ++second) pairs.push_back({first, second});
    return pairs;
}

/// Each photo with those that look like it, and with some further and further on in file order.
std::vector<Vec2i> shortlistedPairs(Backend& backend, const std::vector<PreparedPhoto>& photos,
                                    HammingPath path) {
    const auto similar = retrieveSimilarPhotos(backend, photos, kShortlistLength, path);
    std::vector<Vec2i> pairs;
    for (int photo = 0; photo < int(photos.size()); ++photo) {
        for (const int other : similar[photo]) pairs.push_back({minOf(photo, other), maxOf(photo, other)});
        for (int gap = 4; gap <= photo; gap *= 2) pairs.push_back({photo - gap, photo});
    }
    std::ranges::sort(pairs, {}, [](Vec2i pair) { return std::pair(pair.x, pair.y); });
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    return pairs;
}

}  // namespace

struct MatchSolver::State {
    Backend& backend;
    MatchOptions options;
    std::vector<PreparedPhoto> photos;
    PairPlanner planner;
    bool planned = false, screening = false;
    int round = 0;
    std::vector<Vec2i> queue;  ///< The pairs of the screen, or of this round.
    std::size_t next = 0;

    std::vector<PhotoPair> linked, stillPairs;
    /// Whether the photo has a pair whose still matches contradict its moving ones.
    std::vector<bool> hasStillBackdrop;
    std::size_t matchedCount = 0, inlierCount = 0;
    KnownPairs known;
    PairLog log;

    /// As many of the queue's pairs as one step and the memory allow, but at least one.
    std::vector<Vec2i> batchAt(std::size_t begin, std::size_t end, Watch watch) const {
        const int maxFeatures = screening ? kScreenFeatures : kMaxTargets;
        const bool merged = watch == Watch::None && backend.kind() != BackendKind::Cpu;
        const std::size_t bytes = std::min(options.maxScratchBytes, backend.bytesFree() / 2);
        double comparisonsLeft = merged ? kMergedComparisons : kStepComparisons;
        auto queriesLeft = std::int64_t(std::min(bytes / MatchBatch::kBytesPerQuery, std::size_t{1} << 30));
        std::vector<Vec2i> pairs;
        for (std::size_t i = begin; i < end && pairs.size() < FindNearest::kMaxSearches; ++i) {
            const int queries = std::min(photos[queue[i].x].points.count(), maxFeatures);
            const int targets = std::min(photos[queue[i].y].points.count(), maxFeatures);
            comparisonsLeft -= double(queries) * targets + kPairOverhead;
            queriesLeft -= queries;
            if (!pairs.empty() && (comparisonsLeft < 0 || queriesLeft < 0)) break;
            pairs.push_back(queue[i]);
        }
        return pairs;
    }

    void screen(const std::vector<Vec2i>& pairs, MatchShare& share) {
        // The user's tests may be too lax to tell pairs apart.
        const MatchOptions strict{.ratio = 0.75f, .path = options.path};
        MatchBatch batch(backend, photos, pairs, strict, kScreenFeatures);
        batch.testDistances();
        batch.crossCheck();
        for (const int count : batch.keptCounts()) share.screenCounts.push_back(count);
    }

    void match(const std::vector<Vec2i>& pairs, MatchShare& share) {
        MatchBatch batch(backend, photos, pairs, options);
        batch.testDistances();
        if (options.crossCheck) batch.crossCheck();
        if (options.verify) batch.verify();
        if (options.verify && options.guided) batch.matchAlongEpipolarLines();
        for (VerifiedPair& result : batch.results()) {
            PhotoPair& pair = result.pair;
            if (int(pair.inliers.size()) < options.minInliers) continue;
            if (!result.isStill && result.backdropCount >= options.minInliers / 2)
                share.backdropPhotos.insert(share.backdropPhotos.end(), {pair.first, pair.second});
            (result.isStill ? share.still : share.linked).push_back(std::move(pair));
        }
    }

    void addBatch(const std::vector<Vec2i>& pairs, MatchShare& share) {
        if (screening)
            known.screen(pairs, share, std::bind_front(&State::screen, this));
        else
            known.match(pairs, share, std::bind_front(&State::match, this));
        share.pairCount += int(pairs.size());
    }

    void take(MatchShare share) {
        require(next + share.pairCount <= queue.size(), "a share is of this round");
        log.add(std::span(queue).subspan(next, share.pairCount), share);
        for (std::size_t i = 0; i < share.screenCounts.size(); ++i)
            planner.addScreened(queue.at(next + i), share.screenCounts[i]);
        for (const int photo : share.backdropPhotos) hasStillBackdrop.at(photo) = true;
        for (const PhotoPair& pair : share.linked) inlierCount += pair.inliers.size();
        std::move(share.linked.begin(), share.linked.end(), std::back_inserter(linked));
        std::move(share.still.begin(), share.still.end(), std::back_inserter(stillPairs));
        next += share.pairCount;
        if (!screening) matchedCount += share.pairCount;
    }

    void planNextRound() {
        if (!planned || round == PairPlanner::kGrowthRounds) return;
        if (!screening) ++round;
        queue = screening ? planner.firstRound() : planner.nextRound(linked);
        screening = false;
        next = 0;
    }

    /// The later rounds are of unknown length, so each is given half of what is left.
    [[nodiscard]] float progress() const {
        const float share = queue.empty() ? 1 : float(next) / float(queue.size());
        if (!planned || (!screening && next == queue.size())) return share;
        if (screening) return kScreenShare * share;
        return 1 - (1 - kScreenShare) * (1 - share / 2) / float(1 << round);
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const {
        std::vector<Vec3i> edges;
        for (const PhotoPair& pair : linked)
            edges.push_back({pair.first, pair.second, int(pair.inliers.size())});
        auto graph = std::make_shared<Snapshot>();
        graph->kind = "match_graph";
        graph->add(backend, "pairs", edges);
        return graph;
    }
};

MatchSolver::MatchSolver(Backend& backend, const std::vector<MatchPhoto>& photos, const MatchOptions& options)
    : state_(new State{backend, options, preparePhotos(backend, photos), PairPlanner(positionsOf(photos))}) {
    validate(state_->options.settings());
    state_->planned = state_->screening = needsScreen(state_->photos, options.pairs);
    const bool retrieves =
        options.pairs == PairChoice::Retrieved ||
        (options.pairs == PairChoice::Auto && state_->screening && photos.size() > kMostPhotosScreenedInFull);
    state_->queue =
        retrieves ? shortlistedPairs(backend, state_->photos, options.path) : allPairs(int(photos.size()));
    state_->hasStillBackdrop.resize(photos.size());
}

MatchSolver::~MatchSolver() = default;

MatchOptions& MatchSolver::options() {
    return state_->options;
}

KnownPairs& MatchSolver::known() {
    return state_->known;
}

const PairLog& MatchSolver::log() const {
    return state_->log;
}

bool MatchSolver::finished() const {
    return state_->next == state_->queue.size();
}

StepRecord MatchSolver::step(Watch watch) {
    State& state = *state_;
    StepRecord record{.phase = state.screening ? "screen" : "match"};
    MatchShare share;
    state.addBatch(state.batchAt(state.next, state.queue.size(), watch), share);
    state.take(std::move(share));
    if (state.screening) {
        record.values = {{"pairs", state.next}};
    } else {
        record.values = {{"pairs", state.matchedCount},
                         {"linked_pairs", state.linked.size()},
                         {"inliers", state.inlierCount}};
        if (watch == Watch::Snapshots) record.snapshot = state.snapshot();
    }
    if (finished()) state.planNextRound();
    record.progress = state.progress();
    return record;
}

MatchShare MatchSolver::computeShare(int index, int count) {
    const std::size_t size = state_->queue.size(), begin = size * index / count,
                      end = size * (index + 1) / count;
    MatchShare share;
    while (begin + share.pairCount < end)
        state_->addBatch(state_->batchAt(begin + share.pairCount, end, Watch::None), share);
    return share;
}

void MatchSolver::takeShare(const MatchShare& share) {
    state_->take(share);
}

void MatchSolver::endRound() {
    require(finished(), "every share of the round was taken");
    state_->planNextRound();
}

int MatchSolver::mostRounds(std::size_t photoCount, const MatchOptions& options) {
    const bool takesAll =
        options.pairs == PairChoice::All || (options.pairs == PairChoice::Auto && photoCount <= kFewPhotos);
    return takesAll ? 1 : 2 + PairPlanner::kGrowthRounds;
}

int MatchSolver::backdropPhotoCount() const {
    return int(std::count(state_->hasStillBackdrop.begin(), state_->hasStillBackdrop.end(), true));
}

std::vector<PhotoPair> MatchSolver::takePairs() {
    std::vector<PhotoPair> pairs = std::move(state_->linked);
    // Still matches alone mean a repeated shot, unless the capture has shown them to be a backdrop.
    for (PhotoPair& pair : state_->stillPairs)
        if (!state_->hasStillBackdrop[pair.first] && !state_->hasStillBackdrop[pair.second])
            pairs.push_back(std::move(pair));
    std::sort(pairs.begin(), pairs.end(), [](const PhotoPair& a, const PhotoPair& b) {
        return std::pair(a.first, a.second) < std::pair(b.first, b.second);
    });
    return pairs;
}

}  // namespace maquette
