#include "core/tracking/trajectory.h"

#include <algorithm>

namespace maquette::tracking {
namespace {

/// Rounding would otherwise grow from frame to frame, since each guess is made from the poses before.
icp::PoseEdge edgeOf(int frame, int target, const icp::Fit& fit) {
    const Rigid3d pose = fit.targetFromSource.as<double>();
    return {target, frame, {orthonormalised(pose.rotation), pose.translation}, fit.sums};
}

}  // namespace

int Trajectory::largestIsland() const {
    std::vector<int> sizes(islands_.size() + 1);
    for (const int island : islands_) sizes[island + 1] += island >= 0 ? 1 : 0;
    return int(std::max_element(sizes.begin(), sizes.end()) - sizes.begin()) - 1;
}

void Trajectory::attach(int frame, int target, const icp::Fit& fit) {
    edges_.push_back(edgeOf(frame, target, fit));
    worldFromFrame_[frame] = worldFromFrame_[target] * edges_.back().targetFromSource;
    islands_[frame] = islands_[target];
}

void Trajectory::steady(int frame, int other, const icp::Fit& fit) {
    const icp::PoseEdge first = edges_.back(), second = edges_.emplace_back(edgeOf(frame, other, fit));
    const Rigid3d worldFromTarget = worldFromFrame_[first.target];
    std::vector<Rigid3d> poses{{}, first.targetFromSource};
    icp::relaxPoses(poses,
                    {{0, 1, first.targetFromSource, first.stiffness},
                     {0, 1, inverse(worldFromTarget) * worldFromFrame_[other] * second.targetFromSource,
                      second.stiffness}});
    worldFromFrame_[frame] = worldFromTarget * poses[1];
}

double Trajectory::tie(int frame, int target, const icp::Fit& fit, double doubtM) {
    icp::PoseEdge& edge = edges_.emplace_back(edgeOf(frame, target, fit));
    if (islands_[frame] != islands_[target]) {
        join(frame, target, edge.targetFromSource);
        return HUGE_VAL;
    }
    edge.doubtDistance = doubtM;
    return icp::strainOf(worldFromFrame_, edge);
}

void Trajectory::join(int frame, int target, const Rigid3d& targetFromFrame) {
    const Rigid3d targetsFromOwn =
        worldFromFrame_[target] * targetFromFrame * inverse(worldFromFrame_[frame]);
    const bool ownIsOlder = islands_[frame] < islands_[target];
    const Rigid3d olderFromNewer = ownIsOlder ? inverse(targetsFromOwn) : targetsFromOwn;
    const int older = minOf(islands_[frame], islands_[target]),
              newer = maxOf(islands_[frame], islands_[target]);
    for (std::size_t i = 0; i < islands_.size(); ++i) {
        if (islands_[i] != newer) continue;
        islands_[i] = older;
        worldFromFrame_[i] = olderFromNewer * worldFromFrame_[i];
    }
}

void Trajectory::relax(int island) {
    std::vector<int> nodeOf(islands_.size(), -1);
    std::vector<Rigid3d> poses;
    for (std::size_t frame = 0; frame < islands_.size(); ++frame) {
        if (islands_[frame] != island) continue;
        nodeOf[frame] = int(poses.size());
        poses.push_back(worldFromFrame_[frame]);
    }
    std::vector<icp::PoseEdge> edges;
    for (icp::PoseEdge edge : edges_) {
        edge.target = nodeOf[edge.target];
        edge.source = nodeOf[edge.source];
        if (edge.source >= 0) edges.push_back(edge);
    }
    icp::relaxPoses(poses, edges);
    for (std::size_t frame = 0; frame < islands_.size(); ++frame)
        if (nodeOf[frame] >= 0) worldFromFrame_[frame] = poses[nodeOf[frame]];
}

}  // namespace maquette::tracking
