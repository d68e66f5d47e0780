#include "core/base/error.h"
#include "core/matching/estimate_geometry.h"
#include "core/matching/host_team.h"
#include "core/matching/relative_pose.h"

namespace maquette {

void EstimateGeometries::runOnCpu() const {
    parallelFor(batch.tasks.size, [&](std::size_t pair) {
        std::vector<float> scratch(std::size_t{MatchColumns::kColumns} * kFittedMatches);
        estimatePair(HostTeam{}, *this, int(pair), scratch.data());
    });
}

RelativePose estimateRelativePose(const std::vector<Vec2f>& firstPixels,
                                  const std::vector<Vec2f>& secondPixels, const Lensd& firstLens,
                                  const Lensd& secondLens, float maxErrorPx, std::uint32_t seed) {
    constexpr int kMinRounds = 2, kMaxRounds = 16;
    require(firstPixels.size() == secondPixels.size(), "a pixel in each photo for each match");
    const int count = int(firstPixels.size());
    if (count <= PoseFit::kSampleSize) return {};
    const PhotoFrame first{firstLens}, second{secondLens};
    const PairOptics optics{first.focal(), second.focal(),
                            float(2 * maxErrorPx / (first.unitPx() + second.unitPx()))};

    std::vector<float> allValues(firstPixels.size() * MatchColumns::kColumns), sampleValues(allValues.size());
    const MatchColumns all{allValues.data(), count},
        sample{sampleValues.data(), minOf(count, kFittedMatches)};
    for (int i = 0; i < count; ++i)
        all.set(i, first.pointOf(firstPixels[i]), second.pointOf(secondPixels[i]), 0);
    for (int i = 0; i < sample.count; ++i) {
        const int source = int(std::int64_t{i} * count / sample.count);
        sample.set(i, all.first(source), all.second(source), 0);
    }

    const HostTeam team;
    Ransac<HostTeam, PoseFit> ransac{team, {optics}, sample, optics.maxError, seed};
    const PoseModel rough = ransac.run(kMinRounds, kMaxRounds).model;
    ransac.matches = all;
    const PoseModel model = ransac.refined(rough, 0.5f).model;
    RelativePose result{poseInDouble(model), {}};
    for (int i = 0; i < count; ++i)
        if (ransac.cappedCost(model, i) < 1) result.inliers.push_back(i);
    return result;
}

}  // namespace maquette
