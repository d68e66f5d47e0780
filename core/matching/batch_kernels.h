#pragma once

#include "core/base/atomic.h"
#include "core/base/photo_pair.h"
#include "core/matching/fate.h"
#include "core/matching/nearest.h"
#include "core/matching/two_view_geometry.h"

// The kernels of `MatchBatch`. The features of each pair's first photo are its queries, and the queries of
// all pairs lie end to end. Most kernels are called with (query within the pair, pair).
namespace maquette {

struct PairTask {
    const std::uint32_t *firstDescriptors = nullptr, *secondDescriptors = nullptr;
    const Vec2f *firstPoints = nullptr, *secondPoints = nullptr;  ///< In the units of `PhotoFrame`.
    int firstCount = 0, secondCount = 0;
    int offset = 0;  ///< Of its first query.
    PairOptics optics;
    float stillRadius = 0;  ///< A match that moves less is still; 0 for photos of different sizes.
};

/// What verification has found out about a pair. It starts as zero bytes.
struct PairVerdict {
    TwoViewGeometry geometry;
    int neededInliers = 0;  ///< 0 if there were too few candidates to try.
    int stillCount = 0;
    int inlierCount = 0, homographyInlierCount = 0, essentialInlierCount = 0;
    int farMovingCount = 0;  ///< Inliers that move several times as far as a still match may.
    /// Still matches that do not fit the geometry. Those around the spot that a camera circles do fit.
    int backdropCount = 0;
    Atomic64 inlierDistanceSum = 0;

    MAQUETTE_HD bool isLinked() const {
        // A fundamental matrix fits a dozen chance matches; a pose, even under a poor lens, far fewer.
        const bool hasPose = 5 * essentialInlierCount >= 4 * neededInliers;
        // In a repeated shot, the least exact keypoints seem to move.
        const bool isJitter = stillCount > inlierCount && 2 * farMovingCount < inlierCount;
        return neededInliers > 0 && inlierCount >= neededInliers && hasPose && !isJitter;
    }
};

struct BatchView {
    Span<const PairTask> tasks;
    Span<BestTwo> nearest;
    Span<MatchFate> fates;
    Span<PairVerdict> verdicts;

    /// The query's place among all of them, or -1 if the pair has no such query or it has another fate.
    MAQUETTE_HD int find(int query, int pair, MatchFate fate) const {
        const PairTask& task = tasks[pair];
        return query < task.firstCount && fates[task.offset + query] == fate ? task.offset + query : -1;
    }
};

struct StartFates {
    BatchView batch;
    MAQUETTE_HD void operator()(int i) const {
        batch.fates[i] = batch.nearest[i].best.index < 0 ? MatchFate::Alone : MatchFate::Kept;
    }
};

struct DistanceTest {
    Acceptance acceptance = Acceptance::Ratio;
    float ratio = 0;
    int marginBits = 0;

    /// A match without a rival passes.
    MAQUETTE_HD bool passes(const BestTwo& nearest) const {
        // Whole numbers, so that 40 against 50 fails a ratio of 0.8 however that is rounded.
        constexpr std::int64_t kScale = 10'000;
        if (acceptance == Acceptance::Margin)
            return nearest.second.distance - nearest.best.distance >= marginBits;
        return nearest.best.distance * kScale < std::llround(ratio * kScale) * nearest.second.distance;
    }
};

struct TestDistances {
    BatchView batch;
    DistanceTest test;
    MAQUETTE_HD void operator()(int i) const {
        if (batch.fates[i] == MatchFate::Kept && !test.passes(batch.nearest[i]))
            batch.fates[i] = MatchFate::Ambiguous;
    }
};

/// Scanned, the flags give each kept query its rank. There is one more of them than there are queries.
struct FlagKept {
    Span<const MatchFate> fates;
    Span<std::uint32_t> flags;
    MAQUETTE_HD void operator()(int i) const { flags[i] = i < fates.count() && fates[i] == MatchFate::Kept; }
};

struct CountKept {
    Span<const PairTask> tasks;
    Span<const std::uint32_t> ranks;
    Span<int> counts;
    MAQUETTE_HD void operator()(int pair) const {
        counts[pair] = int(ranks[tasks[pair].offset + tasks[pair].firstCount] - ranks[tasks[pair].offset]);
    }
};

struct ListKept {
    BatchView batch;
    Span<const std::uint32_t> ranks;
    Span<Match> matches;
    MAQUETTE_HD void operator()(int query, int pair) const {
        if (const int i = batch.find(query, pair, MatchFate::Kept); i >= 0)
            matches[ranks[i]] = {query, batch.nearest[i].best.index};
    }
};

/// Sets up the search from the kept queries' neighbours back into the first photo.
struct PlanReturn {
    BatchView batch;
    Span<const std::uint32_t> ranks;
    Span<int> selection;
    Span<BestTwo> returned;
    Span<Search> searches;

    MAQUETTE_HD void operator()(int query, int pair) const {
        if (const int i = batch.find(query, pair, MatchFate::Kept); i >= 0)
            selection[ranks[i]] = batch.nearest[i].best.index;
        if (query > 0) return;
        const PairTask& task = batch.tasks[pair];
        const std::uint32_t begin = ranks[task.offset], end = ranks[task.offset + task.firstCount];
        searches[pair] = {task.secondDescriptors, selection.data + begin, task.firstDescriptors,
                          returned.data + begin,  int(end - begin),       task.firstCount};
    }
};

struct TestReturn {
    BatchView batch;
    Span<const std::uint32_t> ranks;
    Span<const BestTwo> returned;
    MAQUETTE_HD void operator()(int query, int pair) const {
        const int i = batch.find(query, pair, MatchFate::Kept);
        if (i >= 0 && returned[ranks[i]].best.index != query) batch.fates[i] = MatchFate::NotMutual;
    }
};

struct SetStillAside {
    BatchView batch;
    MAQUETTE_HD void operator()(int query, int pair) const {
        const int i = batch.find(query, pair, MatchFate::Kept);
        if (i < 0) return;
        const PairTask& task = batch.tasks[pair];
        const Vec2f motion = task.secondPoints[batch.nearest[i].best.index] - task.firstPoints[query];
        if (squaredNorm(motion) >= square(task.stillRadius)) return;
        batch.fates[i] = MatchFate::Still;
        fetchAdd(batch.verdicts[pair].stillCount, 1);
    }
};

/// For `runTuned`: fits each pair's geometry to its candidates (estimate_geometry.h).
struct EstimateGeometries {
    BatchView batch;
    Span<const std::uint32_t> ranks;
    Span<const Match> candidates;
    int minInliers = 0;
    std::uint32_t seed = 0;

    void runOnCpu() const;
};

/// Holds the kept matches against the geometry, and counts those that fit each model.
struct TestGeometry {
    BatchView batch;
    MAQUETTE_HD void operator()(int query, int pair) const {
        const int still = batch.find(query, pair, MatchFate::Still);
        const int i = still >= 0 ? still : batch.find(query, pair, MatchFate::Kept);
        if (i < 0) return;
        const PairTask& task = batch.tasks[pair];
        PairVerdict& verdict = batch.verdicts[pair];
        const TwoViewGeometry& geometry = verdict.geometry;
        const Vec2f first = task.firstPoints[query], second = task.secondPoints[batch.nearest[i].best.index];
        const float bound = square(task.optics.maxError);
        const float error = geometry.epipolar.squaredError(first, second);
        if (still >= 0) {
            if (error > 4 * bound) fetchAdd(verdict.backdropCount, 1);
            return;
        }
        if (!(error < bound)) {
            batch.fates[i] = MatchFate::Outlier;
            return;
        }
        fetchAdd(verdict.inlierCount, 1);
        if (norm(second - first) > 4 * task.stillRadius) fetchAdd(verdict.farMovingCount, 1);
        fetchAdd(verdict.inlierDistanceSum, batch.nearest[i].best.distance);
        if (geometry.homography.squaredError(first, second) < bound)
            fetchAdd(verdict.homographyInlierCount, 1);
        if (geometry.pose.squaredError(task.optics, first, second) < bound)
            fetchAdd(verdict.essentialInlierCount, 1);
    }
};

/// A pair with too few inliers loses them, and falls back on its still matches if it has enough of those.
struct SettleWeakPairs {
    BatchView batch;
    int minInliers = 0;
    MAQUETTE_HD void operator()(int query, int pair) const {
        const PairVerdict& verdict = batch.verdicts[pair];
        if (verdict.isLinked() || query >= batch.tasks[pair].firstCount) return;
        MatchFate& fate = batch.fates[batch.tasks[pair].offset + query];
        if (fate == MatchFate::Kept)
            fate = MatchFate::Outlier;
        else if (fate == MatchFate::Still && verdict.stillCount >= minInliers)
            fate = MatchFate::Kept;
    }
};

}  // namespace maquette
