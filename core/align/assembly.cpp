#include "core/align/assembly.h"

#include <algorithm>
#include <numeric>

#include "core/icp/pose_graph.h"

namespace maquette::align {
namespace {

constexpr int kRoughSamples = 1024, kFullSamples = 16'384;
constexpr float kReachCells = 2;

}  // namespace

Assembly::Assembly(int scanCount) : groups(scanCount), groupFromScan(scanCount), sides(scanCount, 1) {
    std::iota(groups.begin(), groups.end(), 0);
}

std::vector<int> Assembly::members(int group) const {
    std::vector<int> scans;
    for (int scan = 0; scan < std::ssize(groups); ++scan)
        if (groups[scan] == group) scans.push_back(scan);
    return scans;
}

Link Assembly::linkOf(int source, int target) const {
    return {source, target, inverse(groupFromScan[target]) * groupFromScan[source]};
}

void Assembly::join(const Candidate& candidate) {
    const Link& given = candidate.link;
    const Link link = groups[given.source] > groups[given.target] ? given : given.reversed();
    const Rigid3d newFromOld =
        groupFromScan[link.target] * link.targetFromSource * inverse(groupFromScan[link.source]);
    const float turn = sides[link.target] * sides[link.source] * candidate.fit.side;
    for (const int scan : members(groups[link.source])) {
        groups[scan] = groups[link.target];
        groupFromScan[scan] = newFromOld * groupFromScan[scan];
        sides[scan] *= turn;
    }
}

bool isCredible(const Candidate& candidate, const AlignOptions& options) {
    const Fit& fit = candidate.fit;
    const float leniency = candidate.start == StartKind::Given ? 0.5f : 1;
    // A large overlap is seldom chance, so it may hold more that disagrees, such as things that moved.
    // Any plane fits any other, so a fit that can slide counts only where the scans were put there.
    return fit.shared > 0 && fit.overlap >= leniency * options.minOverlap &&
           fit.agreement() >= leniency * options.minAgreement * (1 - fit.overlap / 3) &&
           (fit.unconstrained == 0 || candidate.start != StartKind::Searched);
}

Assembly assemble(const ScanSet& set, std::vector<Candidate> candidates, const AlignOptions& options) {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);
    Assembly assembly(int(set.scans.size()));
    for (const Candidate& candidate : candidates) {
        const int first = assembly.groups[candidate.link.source],
                  second = assembly.groups[candidate.link.target];
        if (first == second) continue;
        Assembly trial = assembly;
        trial.join(candidate);
        std::vector<Link> links;
        for (const int source : assembly.members(first))
            for (const int target : assembly.members(second)) links.push_back(trial.linkOf(source, target));
        Fit total;
        for (const Fit& fit : set.judge(links, kRoughSamples / 2)) {
            total.shared += fit.shared;
            total.clashing += fit.clashing;
        }
        // Errors add up along a chain of scans, so a loop may close badly until all are refined jointly.
        if (candidate.start == StartKind::Given || total.agreement() >= 0.7f * options.minAgreement)
            assembly = std::move(trial);
    }
    return assembly;
}

JointIcp::JointIcp(const ScanSet& set, Assembly& assembly, int group)
    : set_(set), assembly_(assembly), members_(assembly.members(group)) {
    findEdges();
}

bool JointIcp::finished(const AlignOptions& options) const {
    return edges_.empty() || calmRounds_ == 2 || iteration_ >= options.iterations;
}

PairJob JointIcp::jobOf(const Edge& edge, int samples) const {
    const int source = members_[edge.source], target = members_[edge.target];
    PairJob job = set_.jobFor(assembly_.linkOf(source, target), samples, kReachCells * set_.cell, edge.scale);
    job.side = assembly_.sides[source] * assembly_.sides[target];
    return job;
}

void JointIcp::findEdges() {
    constexpr float kLeastShare = 0.03f;
    std::vector<Edge> all;
    std::vector<PairJob> jobs;
    for (int source = 0; source < std::ssize(members_); ++source) {
        for (int target = 0; target < std::ssize(members_); ++target) {
            if (source == target) continue;
            const auto old = std::ranges::find_if(
                edges_, [&](const Edge& e) { return e.source == source && e.target == target; });
            all.push_back(old != edges_.end() ? *old : Edge{source, target, set_.cell / 2});
            jobs.push_back(jobOf(all.back(), kRoughSamples / 2));
        }
    }
    const std::vector<PairResult> results = set_.run(jobs);
    edges_.clear();
    for (std::size_t i = 0; i < all.size(); ++i)
        if (results[i].inliers() >= kLeastShare * float(jobs[i].samples)) edges_.push_back(all[i]);
}

StepRecord JointIcp::iterate(const AlignOptions& options, Watch watch) {
    std::vector<PairJob> jobs;
    for (const Edge& edge : edges_) {
        jobs.push_back(jobOf(edge, calmRounds_ == 0 ? 2 * kRoughSamples : kFullSamples));
        jobs.back().generalised = options.metric != IcpMetric::PointToPlane;
    }
    const std::vector<PairResult> results = set_.run(jobs);
    PairResult total;
    std::vector<icp::PoseEdge> pulls;
    for (std::size_t i = 0; i < edges_.size(); ++i) {
        Edge& edge = edges_[i];
        edge.inliers = results[i].inliers();
        total.sums += results[i].sums;
        total.samples += results[i].samples;
        // An overlap that stays rough counts for less than one that is tight.
        const float scale = results[i].nextScale(0.01f * set_.cell, set_.cell);
        icp::MotionSums stiffness = results[i].motion();
        const Rigid3d wanted =
            icp::motionOf<double>(icp::solveMotion(stiffness)) *
            assembly_.linkOf(members_[edge.source], members_[edge.target]).targetFromSource;
        for (float& value : stiffness.values) value /= 1 + square(scale / (0.3f * set_.cell));
        pulls.push_back({edge.target, edge.source, wanted, stiffness});
    }
    StepRecord record = icpRecord("joint", total, 0);
    if (watch == Watch::Snapshots) record.snapshot = snapshot();
    for (std::size_t i = 0; i < edges_.size(); ++i)
        edges_[i].scale = results[i].nextScale(0.01f * set_.cell, set_.cell);

    std::vector<Rigid3d> poses;
    for (const int scan : members_) poses.push_back(assembly_.groupFromScan[scan]);
    icp::relaxPoses(poses, pulls);
    double travel = 0;
    for (std::size_t i = 0; i < members_.size(); ++i) {
        const Rigid3d change =
            inverse(std::exchange(assembly_.groupFromScan[members_[i]], poses[i])) * poses[i];
        travel = maxOf(travel, norm(change.translation) +
                                   norm(axisAngleOf(change.rotation)) * set_.scans[members_[i]].radius);
    }
    ++iteration_;
    const bool calm = travel < (calmRounds_ == 0 ? 0.003 : 0.001) * set_.cell;
    if (((calm && iteration_ > 3) || (calmRounds_ == 0 && 2 * iteration_ >= options.iterations)) &&
        ++calmRounds_ == 1)
        findEdges();
    return record;
}

/// Shows each scan against the one that it overlaps most.
std::shared_ptr<const Snapshot> JointIcp::snapshot() const {
    const int samples = minOf(12'000, 400'000 / int(members_.size()));
    std::vector<PairJob> jobs;
    std::vector<Rigid3d> poses;
    std::vector<int> owners;
    for (int member = 0; member < std::ssize(members_); ++member) {
        const Edge& edge = *std::ranges::max_element(
            edges_, {}, [&](const Edge& e) { return e.source == member ? e.inliers : -1; });
        if (edge.source != member) continue;
        jobs.push_back(jobOf(edge, samples));
        poses.push_back(assembly_.groupFromScan[members_[edge.target]]);
        owners.insert(owners.end(), jobs.back().samples, members_[member]);
    }
    const std::shared_ptr<Snapshot> traced = set_.trace(jobs, poses);
    traced->add(set_.backend, "scans", owners);
    return traced;
}

std::vector<Candidate> JointIcp::overlaps(int samples) const {
    std::vector<std::pair<int, int>> pairs;
    for (const Edge& edge : edges_)
        pairs.emplace_back(std::minmax(members_[edge.source], members_[edge.target]));
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    std::vector<Link> links;
    for (const auto& [target, source] : pairs) links.push_back(assembly_.linkOf(source, target));
    const std::vector<Fit> fits = set_.judge(links, samples);
    std::vector<Candidate> found;
    for (std::size_t i = 0; i < links.size(); ++i) found.push_back({.link = links[i], .fit = fits[i]});
    return found;
}

}  // namespace maquette::align
