#include "core/registration/joint_icp.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/base/parallel.h"

namespace maquette::registration {
namespace {

constexpr int kSamples = 16'384, kMostIterations = 15;
constexpr float kFirstScaleCells = 0.5f;
constexpr double kRestingTravelCells = 0.002;
constexpr Eigen::Index kUnknowns = Motion::RowsAtCompileTime;

/// Takes a motion of the group's frame to the same motion about a pivot in the target's frame.
Stiffness seenFrom(const Pivot& pivot, const Similarity& groupFromTarget) {
    const Vec3d place = groupFromTarget * pivot.place;
    const Mat3d turn = transposed(groupFromTarget.rotation), shift = turn * (1 / groupFromTarget.scale),
                swing = shift * crossMatrix(-place);
    Stiffness map = Stiffness::Zero();
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            map(i, j) = pivot.lever * turn(i, j);
            map(3 + i, j) = swing(i, j);
            map(3 + i, 3 + j) = shift(i, j);
        }
        map(3 + i, kGrowth) = (shift * place)[i];
    }
    map(kGrowth, kGrowth) = pivot.lever;
    return map;
}

}  // namespace

JointIcp::JointIcp(Captures& captures, Groups& groups, int group)
    : captures_(captures),
      groups_(groups),
      members_(groups.members(group)),
      anchor_(groups.anchorOf(captures, group)) {
    for (const int source : members_) {
        for (const int target : members_) {
            const Link link = groups.linkOf(source, target);
            if (source >= target || judge(captures, link, Grid::Coarse).overlap < align::kLeastOverlap)
                continue;
            for (const Link& way : {link, link.reversed()}) {
                const float cell = captures.cellOf(way);
                edges_.push_back({way.source, way.target, cell, kFirstScaleCells * cell});
            }
        }
    }
}

bool JointIcp::finished() const {
    return edges_.empty() || settled_ || iteration_ >= kMostIterations;
}

align::PairJob JointIcp::jobOf(const Edge& edge, int samples) const {
    align::PairJob job =
        captures_.jobFor(groups_.linkOf(edge.source, edge.target), edge.cell, Grid::Fine, samples);
    job.reach = align::kJointReachCells * edge.cell;
    job.scale = edge.scale;
    return job;
}

Eigen::VectorXd JointIcp::solve() const {
    const Eigen::Index size = kUnknowns * std::ssize(captures_.all);
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(size);
    for (const Edge& edge : edges_) {
        // Over its own scale, a residual has no unit, and a tight overlap counts for more than a rough one.
        const Stiffness map = seenFrom(edge.last.pivot, groups_.groupFromCapture[edge.target]) / edge.scale;
        const Stiffness block = map.transpose() * edge.last.stiffness * map;
        const Motion slope = map.transpose() * edge.last.gradient / edge.scale;
        const Eigen::Index source = kUnknowns * edge.source, target = kUnknowns * edge.target;
        for (const Eigen::Index row : {source, target}) {
            gradient.segment<kUnknowns>(row) += (row == source ? 1 : -1) * slope;
            for (const Eigen::Index column : {source, target})
                matrix.block<kUnknowns, kUnknowns>(row, column) += (row == column ? 1 : -1) * block;
        }
    }
    for (Eigen::Index i = 0; i < size; ++i) {
        const auto capture = int(i / kUnknowns);
        const bool held = capture == anchor_ || (i % kUnknowns == kGrowth && captures_[capture].isMeasured);
        if (!held) continue;
        matrix.row(i).setZero();
        matrix.col(i).setZero();
    }
    return -matrix.ldlt().solve(gradient);  // It leaves an unknown whose row is zero at zero.
}

StepRecord JointIcp::iterate(Watch watch) {
    std::vector<align::PairJob> jobs;
    for (const Edge& edge : edges_) jobs.push_back(jobOf(edge, kSamples));
    const std::vector<Pairs> pairs = captures_.run(jobs);
    parallelFor(jobs.size(), [&](std::size_t i) { edges_[i].last = Pull(pairs[i], jobs[i].scale); });
    Pull total;
    double squares = 0;
    for (const Edge& edge : edges_) {
        total.samples += edge.last.samples;
        total.inliers += edge.last.inliers;
        squares += edge.last.inliers * square(groups_.groupFromCapture[edge.target].scale * edge.last.error);
    }
    total.error = float(std::sqrt(squares / maxOf(total.inliers, 1)));
    StepRecord record = total.record("joint", 0);
    if (watch == Watch::Snapshots) record.snapshot = snapshot();

    const Eigen::VectorXd motions = solve();
    const Groups before = groups_;
    for (const int capture : members_) {
        Similarity& pose = groups_.groupFromCapture[capture];
        pose = Pivot{}.similarityOf(motions.segment<kUnknowns>(kUnknowns * capture)) * pose;
    }
    settled_ = ++iteration_ >= align::kFewestJointIterations;
    for (Edge& edge : edges_) {
        edge.scale = clampTo(edge.last.spread, align::kLeastJointScaleCells * edge.cell, edge.cell);
        const double travel = captures_.travel(before.linkOf(edge.source, edge.target),
                                               groups_.linkOf(edge.source, edge.target).targetFromSource);
        settled_ = settled_ && travel < kRestingTravelCells * edge.cell;
    }
    return record;
}

/// Shows each capture against the one that it overlaps most.
std::shared_ptr<const Snapshot> JointIcp::snapshot() const {
    std::vector<align::PairJob> jobs;
    std::vector<Similarity> poses;
    std::vector<int> owners;
    for (const int capture : members_) {
        const Edge& edge = *std::ranges::max_element(
            edges_, {}, [&](const Edge& e) { return e.source == capture ? e.last.inliers : -1; });
        if (edge.source != capture) continue;
        jobs.push_back(jobOf(edge, align::kShownSamples));
        poses.push_back(groups_.groupFromCapture[edge.target]);
        owners.insert(owners.end(), jobs.back().samples, capture);
    }
    const std::shared_ptr<Snapshot> traced = captures_.trace(jobs, poses);
    traced->add(captures_.backend, "scans", owners);
    return traced;
}

}  // namespace maquette::registration
