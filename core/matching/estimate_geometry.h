#pragma once

#include "core/matching/batch_kernels.h"
#include "core/matching/ransac.h"
#include "core/matching/two_view_models.h"

namespace maquette {

/// The models are fitted to an even sample of at most this many of a pair's candidates.
inline constexpr int kFittedMatches = 512;

/// The fundamental matrix comes first, since it needs no focal length. Its inliers then guide the samples
/// for the homography and the pose. Requires eight matches.
template <class Team>
MAQUETTE_HD TwoViewGeometry estimateGeometry(const Team& team, const MatchColumns& matches,
                                             const PairOptics& optics, float minInliers, std::uint32_t seed) {
    constexpr int kMaxEpipolarRounds = 40, kMaxHomographyRounds = 3, kMaxPoseRounds = 4;
    // On a flat scene the epipole is free, and a fundamental matrix can aim it at a few outliers.
    constexpr float kPoseAdvantage = 3;

    Ransac<Team, EpipolarFit> epipolar{team, {optics.bends}, matches, optics.maxError, seed};
    Scored<EpipolarModel> best = epipolar.run(1, kMaxEpipolarRounds);
    if (float(matches.count) - best.cost < 0.7f * minInliers) return {};
    team.forEach(matches.count,
                 [&](int i) { matches.doubt(i) = epipolar.cappedCost(best.model, i) < 1 ? 0 : 1; });

    const Ransac<Team, HomographyFit> homography{team, {}, matches, optics.maxError, seed};
    const Ransac<Team, PoseFit> pose{team, {optics}, matches, optics.maxError, seed};
    TwoViewGeometry geometry;
    geometry.homography = homography.run(1, kMaxHomographyRounds).model;
    const Scored<PoseModel> posed = pose.run(2, kMaxPoseRounds);
    geometry.pose = posed.model;

    // Three more fits: from the pose, which a dominant plane cannot mislead; then with distortion, first
    // reaching far enough for the matches in the corners to pull.
    EpipolarModel start{withUnitNorm(posed.model.fundamental), optics.bends};
    for (int pass = 0; pass < 3; ++pass) {
        epipolar.fit.withDistortion = pass > 0 && !optics.hasSphere();
        const Scored<EpipolarModel> refined = epipolar.refined(start, pass == 1 ? 2 : 1);
        if (refined.cost < best.cost + (pass == 0 ? kPoseAdvantage : -1)) best = refined;
        if (pass == 0) geometry.fundamental = best.model.matrix;
        start = pass == 0 ? best.model : refined.model;
    }
    geometry.epipolar = best.model;
    return geometry;
}

/// One pair's share of `EstimateGeometries`. `scratch` belongs to the team and has room for the columns of
/// `kFittedMatches` matches.
template <class Team>
MAQUETTE_HD void estimatePair(const Team& team, const EstimateGeometries& kernel, int pair, float* scratch) {
    const PairTask& task = kernel.batch.tasks[pair];
    const int begin = int(kernel.ranks[task.offset]);
    const int count = int(kernel.ranks[task.offset + task.firstCount]) - begin;
    if (count < kernel.minInliers) return;
    const MatchColumns matches{scratch, minOf(count, kFittedMatches)};
    team.forEach(matches.count, [&](int i) {
        const Match match = kernel.candidates[begin + std::int64_t{i} * count / matches.count];
        const BestTwo nearest = kernel.batch.nearest[task.offset + match.first];
        matches.set(i, task.firstPoints[match.first], task.secondPoints[match.second],
                    float(nearest.best.distance + 1) / float(nearest.second.distance + 1));
    });
    // Among many wrong matches, some geometry always fits a few.
    const int needed = maxOf(kernel.minInliers, count / 8);
    const float minInliers = float(needed) * float(matches.count) / float(count);
    const TwoViewGeometry geometry = estimateGeometry(team, matches, task.optics, minInliers, kernel.seed);
    team.forEach(1, [&](int) {
        kernel.batch.verdicts[pair].geometry = geometry;
        kernel.batch.verdicts[pair].neededInliers = needed;
    });
}

}  // namespace maquette
