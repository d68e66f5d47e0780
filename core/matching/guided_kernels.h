#pragma once

#include "core/matching/batch_kernels.h"

namespace maquette {

/// Requires a set bit.
MAQUETTE_HD int lowestSetBit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(int(bits)) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/// `FindNearest` among only those targets that would be inliers of the pair's geometry.
struct FindNearestInBand {
    BatchView batch;
    Span<const Search> searches;
    int words = 0;
    bool fromSecond = false;  ///< The queries are the second photo's.

    MAQUETTE_HD void operator()(int i, int pair) const {
        constexpr int kStretch = 32;
        constexpr float kReach = 3;  // In error bounds: the other photo may be at a smaller scale.
        const Search search = searches[pair];
        if (i >= search.queryCount) return;
        const PairTask& task = batch.tasks[pair];
        EpipolarModel model = batch.verdicts[pair].geometry.epipolar;
        if (fromSecond) model = model.reversed();
        const Vec2f point = (fromSecond ? task.secondPoints : task.firstPoints)[search.queryIndex(i)];
        const Vec2f* targets = fromSecond ? task.firstPoints : task.secondPoints;
        const Vec3f line = model.matrix * model.liftedFirst(point);
        // On a sphere the line is a circle, which may be centred.
        const float bending = task.optics.hasSphere() ? -4 * model.bends.y * square(line.z) : 0;
        const float reach = kReach * task.optics.maxError *
                            std::sqrt(maxOf(squaredNorm(Vec2f{line.x, line.y}) + bending, 0.0f));
        const auto isNearLine = [&](int index) {
            return std::abs(dot(line, model.liftedSecond({targets[index].x, targets[index].y}))) < reach;
        };
        BestTwo result;
        for (int begin = 0; begin < search.targetCount; begin += kStretch) {
            // A rough test without a branch, which the host does for many targets at once.
            const int length = minOf(kStretch, search.targetCount - begin);
            std::uint32_t near = 0;
            for (int k = 0; k < length; ++k) near |= std::uint32_t{isNearLine(begin + k)} << k;
            for (; near != 0; near &= near - 1) {
                const int index = begin + lowestSetBit(near);
                if (model.squaredError(point, targets[index]) < square(task.optics.maxError))
                    result.offer(
                        {index, hammingDistance(search.query(i, words), search.target(index, words), words)});
            }
        }
        search.results[i] = result;
    }
};

/// Gives the queries of verified pairs their neighbours in the band. A band has few rivals, so a new match
/// must also be about as near as the pair's inliers are.
struct AdoptGuided {
    BatchView batch;
    Span<const BestTwo> guided;
    DistanceTest test;

    MAQUETTE_HD void operator()(int query, int pair) const {
        constexpr float kMostOverMean = 1.5f;
        const PairVerdict& verdict = batch.verdicts[pair];
        if (query >= batch.tasks[pair].firstCount) return;
        const int i = batch.tasks[pair].offset + query;
        if (batch.fates[i] == MatchFate::Kept || batch.fates[i] == MatchFate::Still) return;
        const float meanDistance = float(verdict.inlierDistanceSum) / float(verdict.inlierCount);
        if (float(guided[i].best.distance) > kMostOverMean * meanDistance || !test.passes(guided[i])) return;
        batch.nearest[i] = guided[i];
        batch.fates[i] = MatchFate::Kept;
    }
};

/// Lets `TestGeometry` count again, in the pairs that guided matching has changed.
struct ClearInlierCounts {
    BatchView batch;
    MAQUETTE_HD void operator()(int pair) const {
        PairVerdict& verdict = batch.verdicts[pair];
        if (batch.tasks[pair].firstCount > 0)
            verdict = {verdict.geometry, verdict.neededInliers, verdict.stillCount};
    }
};

}  // namespace maquette
