#include "core/registration/pair_icp.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace maquette::registration {
namespace {

constexpr int kCoarseSamples = 384, kFineSamples = 2048;
constexpr int kMostIterations = 30;

}  // namespace

float PairIcp::Track::promise() const {
    return funnel.promise(last.spread, float(last.inliers));
}

PairIcp::PairIcp(Captures& captures, const std::vector<Candidate>& starts, Grid grid)
    : captures_(captures), grid_(grid) {
    for (const Candidate& start : starts) {
        const double scale = start.link.targetFromSource.scale;
        // On the fine grid, every start has already closed in.
        const align::StartKind kind = grid == Grid::Fine ? align::StartKind::Searched : start.start;
        tracks_.push_back(
            {start,
             {kind, captures.cellOf(start.link), float(scale) * captures[start.link.source].radius},
             scale});
    }
}

bool PairIcp::finished() const {
    return iteration_ >= kMostIterations ||
           std::ranges::all_of(tracks_, [](const Track& track) { return track.funnel.settled; });
}

align::PairJob PairIcp::jobOf(const Track& track, int samples) const {
    align::PairJob job = captures_.jobFor(track.candidate.link, track.funnel.cell, grid_, samples);
    job.reach = track.funnel.reach;
    job.scale = track.funnel.scale;
    return job;
}

StepRecord PairIcp::iterate(Watch watch) {
    // A wrong pose often gains by shrinking the source onto a patch of the target. A right one starts closer.
    constexpr double kMostGrowth = 1.5;
    std::vector<align::PairJob> jobs;
    std::vector<Track*> moving;
    for (Track& track : tracks_) {
        if (track.funnel.settled) continue;
        moving.push_back(&track);
        jobs.push_back(
            jobOf(track, grid_ == Grid::Fine || tracks_.size() == 1 ? kFineSamples : kCoarseSamples));
    }
    const std::vector<Pairs> pairs = captures_.run(jobs);
    parallelFor(jobs.size(), [&](std::size_t i) { moving[i]->last = Pull(pairs[i], jobs[i].scale); });

    const Track& leader = *std::ranges::max_element(tracks_, {}, &Track::promise);
    const Link& shown = leader.candidate.link;
    const bool mayGrow = !captures_.areMeasured(shown);
    StepRecord record = leader.last.record("icp", leader.last.unconstrained(mayGrow));
    record.photo = shown.source;
    record.otherPhoto = shown.target;
    if (watch == Watch::Snapshots) {
        const align::PairJob job = jobOf(leader, align::kShownSamples);
        const std::shared_ptr<Snapshot> snapshot = captures_.trace({job}, {Similarity{}});
        snapshot->add(captures_.backend, "target", job.target.tree.points);
        snapshot->add(captures_.backend, "pose", std::vector{job.targetFromSource});
        record.snapshot = snapshot;
    }

    ++iteration_;
    for (Track* track : moving) {
        Link& link = track->candidate.link;
        const Similarity moved = track->last.solve(mayGrow) * link.targetFromSource;
        track->funnel.narrow(track->last.spread, float(track->last.inliers), captures_.travel(link, moved));
        if (std::abs(std::log(moved.scale / track->firstScale)) < std::log(kMostGrowth))
            link.targetFromSource = moved;
        else
            track->funnel.settled = true;
    }
    return record;
}

std::vector<Candidate> PairIcp::judged(int most) const {
    constexpr int kJudgedPerKept = 4;  // ICP's own numbers rank the tracks only roughly.
    std::vector<const Track*> ranked;
    for (const Track& track : tracks_) ranked.push_back(&track);
    // Floors on floors have the most inliers, at every scale, and would crowd out the rest.
    const bool mayGrow = !captures_.areMeasured(tracks_.front().candidate.link);
    std::ranges::stable_sort(ranked, std::greater(), [mayGrow](const Track* track) {
        return std::pair{track->last.unconstrained(mayGrow) == 0, track->promise()};
    });
    std::vector<Candidate> candidates;
    for (const Track* track : ranked) {
        const Link& link = track->candidate.link;
        const auto repeats = [&](const Candidate& other) {
            const Link alike = other.link.source == link.source ? other.link : other.link.reversed();
            return captures_.travel(link, alike.targetFromSource) < track->funnel.cell;
        };
        if (std::ssize(candidates) == kJudgedPerKept * most || std::ranges::any_of(candidates, repeats))
            continue;
        candidates.push_back({link, track->candidate.start, judge(captures_, link, grid_)});
    }
    std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& candidate) {
        return std::pair{candidate.fit.fixesPose(), candidate.merit()};
    });
    candidates.resize(minOf<std::size_t>(candidates.size(), most));
    return candidates;
}

}  // namespace maquette::registration
