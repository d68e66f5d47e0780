#include "core/align/pair_icp.h"

#include <algorithm>

namespace maquette::align {
namespace {

constexpr int kSamples = 512, kJudgedSamples = 1024;
constexpr float kReachCells = 3;  ///< A searched pose is good to about a cell.

float spreadOf(const PairResult& result) {
    return result.nextScale(0, HUGE_VALF);
}

}  // namespace

Funnel::Funnel(StartKind start, float cellSize, float radius)
    : cell(cellSize), searched(start == StartKind::Searched) {
    constexpr float kRoughReachRadii = 0.5f;  // Other starts may be off by a good part of the scan.
    reach = maxOf(kReachCells * cell, searched ? 0 : kRoughReachRadii * radius);
    scale = reach / 2;
}

void Funnel::narrow(float spread, float inliers, double travel) {
    constexpr float kLeastScaleCells = 0.02f;  // Exact data would drive the scale to nothing.
    constexpr float kReachDecay = 0.85f;       // The reach halves in about four iterations.
    constexpr float kFewestInliers = 12;       // Two for each unknown.
    constexpr int kPatience = 10;
    // At rest, a step is small beside the scale, and the scale has all but stopped falling.
    constexpr double kRestingTravel = 0.1;
    constexpr float kRestingScale = 0.9f;
    const float next = clampTo(spread, kLeastScaleCells * cell, reach / 2);
    // A searched pose starts close, so one that is still far off after a while is wrong.
    const bool hopeless = ++iterations >= kPatience && searched && next > cell;
    settled = hopeless || inliers < kFewestInliers ||
              (travel < kRestingTravel * next && next > kRestingScale * scale && reach <= kReachCells * cell);
    scale = next;
    reach = maxOf(kReachCells * cell, kReachDecay * reach);
}

float Funnel::promise(float spread, float inliers) const {
    constexpr float kTightCells = 0.1f;  // Among fits this tight, the larger leads.
    return inliers / clampTo(spread, kTightCells * cell, reach) * cell;
}

double Candidate::merit() const {
    constexpr double kGivenFavour = 1e9;  // More than any area.
    // Where a symmetric shape fits in several ways, the way in which the scans came wins.
    constexpr double kAsItLiesFavour = 1.05;
    // A sensor's place may be misjudged, and things move, so these lower a fit's rank but do not rule it out.
    // Trespassing on an eighth of the shared area halves it.
    constexpr double kInsideOutDoubt = 20;
    constexpr int kTrespassPower = 6;
    constexpr double kSlidingWorth = 0.01;  // A fit that can slide comes after any firm one.
    const double favour =
        start == StartKind::Given ? kGivenFavour : (start == StartKind::AsItLies ? kAsItLiesFavour : 1);
    const double doubt = (fit.insideOut ? kInsideOutDoubt : 1) *
                         std::pow(1 + fit.trespassing / (fit.shared + 1), kTrespassPower);
    return favour / doubt * fit.shared * std::pow(fit.agreement(), kAgreementPower) *
           (fit.unconstrained > 0 ? kSlidingWorth : 1);
}

StepRecord icpRecord(const char* phase, const PairResult& result, int unconstrained) {
    return {.phase = phase,
            .values = {{"error", icp::rmsError(result.motion())},
                       {"inliers", result.inliers()},
                       {"unconstrained", unconstrained},
                       {"inlier_share", result.inliers() / float(result.samples)}}};
}

PairIcp::PairIcp(const ScanSet& set, const std::vector<Candidate>& starts) : set_(set) {
    for (const Candidate& start : starts)
        tracks_.push_back({start, {start.start, set.cell, set.scans[start.link.source].radius}});
}

bool PairIcp::finished(const AlignOptions& options) const {
    return iteration_ >= options.iterations ||
           std::ranges::all_of(tracks_, [](const Track& track) { return track.funnel.settled; });
}

PairJob PairIcp::jobOf(const Track& track, int samples) const {
    return set_.jobFor(track.candidate.link, samples, track.funnel.reach, track.funnel.scale);
}

StepRecord PairIcp::iterate(const AlignOptions& options, Watch watch) {
    constexpr float kDamping = 1e-4f;  // Keeps a pose that can slide from running off on noise.
    std::vector<PairJob> jobs;
    for (const Track& track : tracks_) {
        if (track.funnel.settled) continue;
        jobs.push_back(jobOf(track, tracks_.size() == 1 ? 4 * kSamples : kSamples));
        jobs.back().generalised = options.metric == IcpMetric::Generalised;
    }
    const std::vector<PairResult> results = set_.run(jobs);
    auto result = results.begin();
    for (Track& track : tracks_)
        if (!track.funnel.settled) track.last = *result++;

    const Track& leader = *std::ranges::max_element(tracks_, {}, [&](const Track& track) {
        return track.funnel.promise(spreadOf(track.last), track.last.inliers());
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
        if (track.funnel.settled) continue;
        Link& link = track.candidate.link;
        const icp::Twist twist = icp::solveMotion(track.last.motion(), kDamping);
        const Rigid3d moved = icp::motionOf<double>(twist) * link.targetFromSource;
        const double travel = norm(moved.translation - link.targetFromSource.translation) +
                              norm(twist.turn) * set_.scans[link.source].radius;
        link.targetFromSource = moved;
        track.funnel.narrow(spreadOf(track.last), track.last.inliers(), travel);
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
