#include "core/align/pair_icp.h"

#include <algorithm>

namespace maquette::align {
namespace {

constexpr int kSamples = 512, kJudgedSamples = 1024, kShownSamples = 12'000;
constexpr float kReachCells = 3;

}  // namespace

double Candidate::merit() const {
    // Where a symmetric shape fits in several ways, the way in which the scans came wins.
    const double favour = start == StartKind::Given ? 1e9 : (start == StartKind::AsItLies ? 1.05 : 1);
    // A sensor's place may be misjudged, and things move, so these lower a fit's rank but do not rule it out.
    const double doubt = (fit.insideOut ? 20 : 1) * std::pow(1 + fit.trespassing / (fit.shared + 1), 6);
    return favour / doubt * fit.shared * std::pow(fit.agreement(), 8) * (fit.unconstrained > 0 ? 0.01 : 1);
}

StepRecord icpRecord(const char* phase, const PairResult& result, int unconstrained) {
    return {.phase = phase,
            .values = {{"error", icp::rmsError(result.motion())},
                       {"inliers", result.inliers()},
                       {"unconstrained", unconstrained},
                       {"inlier_share", result.inliers() / float(result.samples)}}};
}

PairIcp::PairIcp(const ScanSet& set, const std::vector<Candidate>& starts) : set_(set) {
    for (const Candidate& start : starts) {
        const float reach =
            maxOf(kReachCells * set.cell,
                  start.start == StartKind::Searched ? 0 : 0.5f * set.scans[start.link.source].radius);
        tracks_.push_back({start, reach, reach / 2});
    }
}

bool PairIcp::finished(const AlignOptions& options) const {
    return iteration_ >= options.iterations || std::ranges::all_of(tracks_, &Track::settled);
}

PairJob PairIcp::jobOf(const Track& track, int samples) const {
    return set_.jobFor(track.candidate.link, samples, track.reach, track.scale);
}

StepRecord PairIcp::iterate(const AlignOptions& options, Watch watch) {
    constexpr int kPatience = 10;
    std::vector<PairJob> jobs;
    for (const Track& track : tracks_) {
        if (track.settled) continue;
        jobs.push_back(jobOf(track, tracks_.size() == 1 ? 4 * kSamples : kSamples));
        jobs.back().generalised = options.metric == IcpMetric::Generalised;
    }
    const std::vector<PairResult> results = set_.run(jobs);
    auto result = results.begin();
    for (Track& track : tracks_)
        if (!track.settled) track.last = *result++;

    const Track& leader = *std::ranges::max_element(tracks_, {}, [&](const Track& track) {
        return track.last.inliers() / (track.last.nextScale(0.1f * set_.cell, track.reach));
    });
    StepRecord record = icpRecord("icp", leader.last, leader.last.unconstrained());
    if (watch == Watch::Snapshots) {
        const Link& link = leader.candidate.link;
        const std::shared_ptr<Snapshot> snapshot = set_.trace({jobOf(leader, kShownSamples)}, {Rigid3d{}});
        snapshot->add(set_.backend, "target", set_.scans[link.target].surface.points.span());
        snapshot->add(set_.backend, "pose", std::vector{link.targetFromSource.as<float>()});
        record.snapshot = snapshot;
    }

    ++iteration_;
    for (Track& track : tracks_) {
        if (track.settled) continue;
        Link& link = track.candidate.link;
        const icp::Twist twist = icp::solveMotion(track.last.motion(), 1e-4f);
        const Rigid3d moved = icp::motionOf<double>(twist) * link.targetFromSource;
        const double travel = norm(moved.translation - link.targetFromSource.translation) +
                              norm(twist.turn) * set_.scans[link.source].radius;
        link.targetFromSource = moved;
        const float scale = track.last.nextScale(0.02f * set_.cell, track.reach / 2);
        // A searched pose starts close, so one that is still far off after a while is wrong.
        const bool hopeless =
            track.candidate.start == StartKind::Searched && iteration_ >= kPatience && scale > set_.cell;
        track.settled =
            hopeless || track.last.inliers() < 12 ||
            (travel < 0.1 * scale && scale > 0.9f * track.scale && track.reach <= kReachCells * set_.cell);
        track.scale = scale;
        track.reach = maxOf(kReachCells * set_.cell, 0.85f * track.reach);
    }
    return record;
}

std::vector<Candidate> PairIcp::judged() const {
    std::vector<Link> links;
    for (const Track& track : tracks_) links.push_back(track.candidate.link);
    const std::vector<Fit> fits = set_.judge(links, kJudgedSamples);
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < fits.size(); ++i)
        candidates.push_back({links[i], tracks_[i].candidate.start, fits[i]});
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);
    return candidates;
}

}  // namespace maquette::align
