#include "core/align/pairs.h"

#include <algorithm>

#include "core/align/facing.h"
#include "core/base/launch.h"

namespace maquette::align {

void SumPairs::runOnCpu() const {
    parallelFor(parts.size, [&](std::size_t part) {
        vectorised([&] {
            const PairJob job = jobs[part / chunks];
            const int first = int(part % chunks) * kChunk;
            PairSums sums;
            for (int i = first; i < minOf(first + kChunk, job.samples); ++i) job.add(i, sums);
            parts[part] = sums;
        });
    });
}

icp::MotionSums PairResult::motion() const {
    icp::MotionSums motion;
    std::copy_n(sums.values, icp::kFirstFreeSlot, motion.values);
    return motion;
}

float PairResult::nextScale(float lowest, float highest) const {
    if (sums[kWeightSlot] <= 0) return highest;
    return clampTo(kScaleDeviations * std::sqrt(sums[kWeightedSquareSlot] / sums[kWeightSlot]), lowest,
                   highest);
}

int PairResult::unconstrained() const {
    return icp::freeMotionsOf(motion(), kLeastFirmness);
}

bool Fit::suffices(StartKind start, float minOverlap, float minAgreement) const {
    constexpr float kGivenLeniency = 0.5f;  // The user has vouched for the pose.
    // A large overlap is seldom chance, so it may hold more that disagrees, such as things that moved.
    constexpr float kWholeOverlapRelief = 1.0f / 3;
    const float leniency = start == StartKind::Given ? kGivenLeniency : 1;
    return shared > 0 && overlap >= leniency * minOverlap &&
           agreement() >= leniency * minAgreement * (1 - kWholeOverlapRelief * overlap);
}

PairJob ScanSet::jobFor(const Link& link, int samples, float reach, float scale) const {
    const SurfaceView source = scans[link.source].surface.view();
    return {source,
            scans[link.target].surface.view(),
            link.targetFromSource.as<float>(),
            minOf(samples, source.count()),
            reach,
            scale,
            link.side};
}

std::vector<PairResult> ScanSet::run(const std::vector<PairJob>& jobs) const {
    if (jobs.empty()) return {};
    const int chunks = ceilDiv(std::ranges::max(jobs, {}, &PairJob::samples).samples, SumPairs::kChunk);
    const Buffer<PairJob> queued(backend, jobs);
    Buffer<PairSums> summed(backend, jobs.size() * chunks);
    runTuned(backend, SumPairs{queued, chunks, summed});
    const std::vector<PairSums> parts = summed.download();
    std::vector<PairResult> results(jobs.size());
    for (std::size_t part = 0; part < parts.size(); ++part) results[part / chunks].sums += parts[part];
    for (std::size_t job = 0; job < jobs.size(); ++job) results[job].samples = jobs[job].samples;
    return results;
}

std::vector<Fit> ScanSet::judge(const std::vector<Link>& links, int samples) const {
    constexpr float kTightCells = 0.15f, kLoosestCells = 0.6f, kTightRoughness = 3;
    std::vector<PairJob> jobs;
    for (const Link& link : links) {
        // A cloud of noise is rough too, and must not fit everything.
        const float roughness = std::hypot(scans[link.source].roughness, scans[link.target].roughness);
        const float tight = clampTo(kTightRoughness * roughness, kTightCells * cell, kLoosestCells * cell);
        for (const Link& way : {link, link.reversed()}) {
            jobs.push_back(jobFor(way, samples, kJudgedReachCells * cell, tight / PairJob::kCutScales));
            jobs.back().sight = scans[way.target].sight;
        }
    }
    const std::vector<PairResult> results = run(jobs);
    std::vector<Fit> fits(links.size());
    for (std::size_t i = 0; i < fits.size(); ++i) {
        PairResult both = results[2 * i];
        both.sums += results[2 * i + 1].sums;
        Fit& fit = fits[i];
        fit.side = links[i].side != 0 ? links[i].side : (both.sums[kSideSlot] < 0 ? -1 : 1);
        fit.insideOut = fit.side < 0 && minOf(scans[links[i].source].facingConfidence,
                                              scans[links[i].target].facingConfidence) >= kSensed;
        fit.residual = icp::rmsError(both.motion());
        fit.unconstrained = results[2 * i].unconstrained();
        for (const std::size_t way : {2 * i, 2 * i + 1}) {
            const float area = float(jobs[way].source.count()) / float(jobs[way].samples);
            fit.shared += area * results[way].inliers();
            fit.trespassing += area * results[way].sums[kTrespassSlot];
            // Surfaces that face away from each other are the two sides of a thin part.
            fit.clashing += area * results[way].sums[fit.side > 0 ? kSameClashSlot : kOppositeClashSlot];
            fit.overlap = maxOf(fit.overlap, results[way].inliers() / float(jobs[way].samples));
        }
    }
    return fits;
}

std::shared_ptr<Snapshot> ScanSet::trace(const std::vector<PairJob>& jobs,
                                         const std::vector<Rigid3d>& shownFromTarget) const {
    std::size_t total = 0;
    for (const PairJob& job : jobs) total += job.samples;
    const auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "icp";
    const auto points = snapshot->reserve<Vec3f>(backend, "source", total),
               partners = snapshot->reserve<Vec3f>(backend, "partners", total);
    const auto residuals = snapshot->reserve<float>(backend, "residuals", total);
    const auto fates = snapshot->reserve<icp::PairFate>(backend, "fates", total);
    for (std::size_t i = 0, first = 0; i < jobs.size(); first += jobs[i++].samples) {
        const int count = jobs[i].samples;
        forEach(backend, count,
                TracePairs{jobs[i], shownFromTarget[i].as<float>(), points.subspan(first, count),
                           partners.subspan(first, count), residuals.subspan(first, count),
                           fates.subspan(first, count)});
    }
    return snapshot;
}

}  // namespace maquette::align
