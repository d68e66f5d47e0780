#include "core/align/assembly.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/align/contacts.h"
#include "core/base/statistics.h"
#include "core/icp/pose_graph.h"

namespace maquette::align {
namespace {

constexpr int kRoughSamples = 1024, kFullSamples = 16'384, kMostFullIterations = 5;
constexpr int kFullIterationsAmongMany = 10;  ///< A long chain of scans straightens slowly.
constexpr float kRoughScaleCells = 0.3f;      ///< An overlap that stays this rough counts half.
/// ICP on few samples, and then on many, has settled once no scan moves farther than this.
constexpr double kRoughTravelCells = 0.003, kFullTravelCells = 0.001;

/// About how far a motion in a scan's frame moves its points.
double travelOf(const Rigid3d& motion, const Scan& scan) {
    return norm(motion.translation) + norm(axisAngleOf(motion.rotation)) * scan.radius;
}

/// The merit of all the pairs of scans whose own candidates agree with a join. `between` lists the best
/// first.
double supportOf(const ScanSet& set, const Assembly& joined, const std::vector<const Candidate*>& between) {
    constexpr double kDriftCells = 4;  // What a chain of pairs may be off by, before the joint ICP.
    std::set<std::pair<int, int>> counted;
    double support = 0;
    for (const Candidate* other : between) {
        const Link& link = other->link;
        const Rigid3d change =
            inverse(joined.linkOf(link.source, link.target).targetFromSource) * link.targetFromSource;
        if (travelOf(change, set.scans[link.source]) < kDriftCells * set.cell &&
            counted.emplace(link.source, link.target).second)
            support += other->merit();
    }
    return support;
}

/// Among the best candidates, the one that most others bear out. All join two groups, and come the best
/// first.
std::size_t bestSupported(const ScanSet& set, const Assembly& assembly,
                          const std::vector<Candidate>& candidates) {
    constexpr std::size_t kConsidered = 32;
    const auto groupsOf = [&](const Candidate& c) {
        return std::minmax(assembly.groups[c.link.source], assembly.groups[c.link.target]);
    };
    std::vector<double> supports;
    for (std::size_t i = 0; i < minOf(kConsidered, candidates.size()); ++i) {
        std::vector<const Candidate*> between;
        for (const Candidate& other : candidates)
            if (groupsOf(other) == groupsOf(candidates[i])) between.push_back(&other);
        Assembly joined = assembly;
        joined.join(candidates[i]);
        supports.push_back(supportOf(set, joined, between));
    }
    return std::ranges::max_element(supports) - supports.begin();
}

/// The pairs by which the join of two groups is judged: all, or among many an even sample of those that
/// touch.
std::vector<Link> linksBetween(const std::vector<int>& sources, const std::vector<int>& targets,
                               const Assembly& joined, const ScanSet& set) {
    const std::size_t most = (kFewScans - 1) * minOf(sources.size(), targets.size());
    std::vector<Link> links;
    if (sources.size() * targets.size() <= most) {
        for (const int source : sources)
            for (const int target : targets) links.push_back(joined.linkOf(source, target));
        return links;
    }
    for (const Contact& contact : thinned(contactsBetween(set, joined, sources, targets), most))
        links.push_back(joined.linkOf(sources[contact.source], targets[contact.target]));
    return links;
}

}  // namespace

Assembly::Assembly(int scanCount) : groups(scanCount), groupFromScan(scanCount), sides(scanCount, 1) {
    std::iota(groups.begin(), groups.end(), 0);
}

std::vector<int> membersOf(const std::vector<int>& groups, int group) {
    std::vector<int> scans;
    for (int scan = 0; scan < std::ssize(groups); ++scan)
        if (groups[scan] == group) scans.push_back(scan);
    return scans;
}

Link Assembly::linkOf(int source, int target) const {
    return {source, target, inverse(groupFromScan[target]) * groupFromScan[source],
            sides[source] * sides[target]};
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
    joins.push_back(pairOf(given.source, given.target));
}

bool isCredible(const Candidate& candidate, const AlignOptions& options) {
    const Fit& fit = candidate.fit;
    // Any plane fits any other, so a fit that can slide counts only where the scans were put there.
    return fit.suffices(candidate.start, options.minOverlap, options.minAgreement) &&
           (fit.unconstrained == 0 || candidate.start != StartKind::Searched);
}

Assembly assemble(const ScanSet& set, std::vector<Candidate> candidates, const AlignOptions& options) {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);
    Assembly assembly(int(set.scans.size()));
    while (!candidates.empty()) {
        const auto chosen = candidates.begin() + std::ptrdiff_t(bestSupported(set, assembly, candidates));
        const Candidate candidate = *chosen;
        candidates.erase(chosen);
        const int first = assembly.groups[candidate.link.source],
                  second = assembly.groups[candidate.link.target];
        Assembly trial = assembly;
        trial.join(candidate);
        const std::vector<Link> links =
            linksBetween(assembly.members(first), assembly.members(second), trial, set);
        Fit total;
        for (const Fit& fit : set.judge(links, kRoughSamples / 2)) {
            total.shared += fit.shared;
            total.clashing += fit.clashing;
        }
        if (candidate.start == StartKind::Given || total.agreement() >= kGroupLeniency * options.minAgreement)
            assembly = std::move(trial);
        std::erase_if(candidates, [&](const Candidate& c) {
            return assembly.groups[c.link.source] == assembly.groups[c.link.target];
        });
    }
    return assembly;
}

JointIcp::JointIcp(const ScanSet& set, Assembly& assembly, int group)
    : set_(set), assembly_(assembly), members_(assembly.members(group)) {
    findEdges();
}

bool JointIcp::finished(const AlignOptions& options) const {
    return edges_.empty() || settled_ || iteration_ >= options.iterations;
}

PairJob JointIcp::jobOf(const Edge& edge, int samples) const {
    return set_.jobFor(assembly_.linkOf(members_[edge.source], members_[edge.target]), samples,
                       kJointReachCells * set_.cell, edge.scale);
}

int JointIcp::samplesOf(const Edge& edge, int samples) const {
    // More partners average out each one's distortion, which more samples of one do not.
    constexpr double kWholePartners = 7;
    if (members_.size() <= kFewScans) return samples;
    const double share = minOf(1.0, kWholePartners * double(members_.size()) / double(edges_.size()));
    return int(std::ceil(share * minOf(samples, set_.scans[members_[edge.source]].surface.points.count())));
}

void JointIcp::findEdges() {
    std::map<ScanPair, Edge> old;
    for (const Edge& edge : edges_) old[{edge.source, edge.target}] = edge;
    std::vector<Edge> all;
    std::vector<PairJob> jobs;
    for (const ScanPair& pair : partnersAmong(set_, assembly_, members_)) {
        all.push_back(old.contains(pair) ? old[pair] : Edge{pair.source, pair.target, set_.cell / 2});
        jobs.push_back(jobOf(all.back(), kRoughSamples / 2));
    }
    const std::vector<PairResult> results = set_.run(jobs);
    edges_.clear();
    for (std::size_t i = 0; i < all.size(); ++i)
        if (results[i].inliers() >= kLeastOverlap * float(jobs[i].samples)) edges_.push_back(all[i]);
}

StepRecord JointIcp::iterate(const AlignOptions& options, Watch watch) {
    std::vector<PairJob> jobs;
    for (const Edge& edge : edges_) {
        jobs.push_back(jobOf(edge, samplesOf(edge, fullIterations_ < 0 ? 2 * kRoughSamples : kFullSamples)));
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
        const float scale = results[i].nextScale(kLeastJointScaleCells * set_.cell, set_.cell);
        icp::MotionSums stiffness = results[i].motion();
        const Rigid3d wanted =
            icp::motionOf<double>(icp::solveMotion(stiffness)) *
            assembly_.linkOf(members_[edge.source], members_[edge.target]).targetFromSource;
        for (float& value : stiffness.values) value /= 1 + square(scale / (kRoughScaleCells * set_.cell));
        pulls.push_back({edge.target, edge.source, wanted, stiffness});
    }
    StepRecord record = icpRecord("joint", total, 0);
    if (watch == Watch::Snapshots) record.snapshot = snapshot();
    for (std::size_t i = 0; i < edges_.size(); ++i)
        edges_[i].scale = results[i].nextScale(kLeastJointScaleCells * set_.cell, set_.cell);

    std::vector<Rigid3d> poses;
    for (const int scan : members_) poses.push_back(assembly_.groupFromScan[scan]);
    icp::relaxPoses(poses, pulls);
    double travel = 0;
    for (std::size_t i = 0; i < members_.size(); ++i) {
        const Rigid3d change =
            inverse(std::exchange(assembly_.groupFromScan[members_[i]], poses[i])) * poses[i];
        travel = maxOf(travel, travelOf(change, set_.scans[members_[i]]));
    }
    ++iteration_;
    if (fullIterations_ >= 0) {
        const int most = members_.size() <= kFewScans ? kMostFullIterations : kFullIterationsAmongMany;
        settled_ = ++fullIterations_ == most || travel < kFullTravelCells * set_.cell;
    } else if ((iteration_ >= kFewestJointIterations && travel < kRoughTravelCells * set_.cell) ||
               iteration_ + kMostFullIterations >= options.iterations) {
        fullIterations_ = 0;
        findEdges();
    }
    return record;
}

/// Shows each scan against the one that it overlaps most.
std::shared_ptr<const Snapshot> JointIcp::snapshot() const {
    constexpr int kMostOfAll = 400'000;  // What a view draws without delay.
    const int samples = minOf(kShownSamples, kMostOfAll / int(members_.size()));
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

std::vector<Candidate> JointIcp::overlaps() const {
    constexpr int kReportedSamples = 4096;
    std::vector<std::pair<int, int>> pairs;
    for (const Edge& edge : edges_)
        pairs.emplace_back(std::minmax(members_[edge.source], members_[edge.target]));
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    std::vector<Link> links;
    for (const auto& [target, source] : pairs) links.push_back(assembly_.linkOf(source, target));
    const std::vector<Fit> fits =
        set_.judge(links, members_.size() <= kFewScans ? kReportedSamples : kRoughSamples);
    std::vector<Candidate> found;
    for (std::size_t i = 0; i < links.size(); ++i) found.push_back({.link = links[i], .fit = fits[i]});
    return found;
}

}  // namespace maquette::align
