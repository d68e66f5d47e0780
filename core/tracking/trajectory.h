#pragma once

#include "core/icp/pose_graph.h"
#include "core/icp/projective.h"

namespace maquette::tracking {

/// The frames' poses and the alignments that tie them. Frames that are tied together form an island, which
/// has a world of its own and is named after its first frame.
class Trajectory {
public:
    explicit Trajectory(int frameCount) : worldFromFrame_(frameCount), islands_(frameCount, -1) {}

    /// -1 for a frame without a pose.
    [[nodiscard]] int islandOf(int frame) const { return islands_[frame]; }
    [[nodiscard]] const Rigid3d& worldFrom(int frame) const { return worldFromFrame_[frame]; }
    /// Of those with the most frames, the first; -1 if there is none.
    [[nodiscard]] int largestIsland() const;

    void startIsland(int frame) { islands_[frame] = frame; }
    /// Places a new frame.
    void attach(int frame, int target, const icp::Fit& fit);
    /// Adds a second measure of the frame that was attached last, against a frame near its target, and moves
    /// it to where both agree best.
    void steady(int frame, int other, const icp::Fit& fit);
    /// Ties two placed frames, which joins their islands or adds a loop. Returns how far the poses were from
    /// agreeing with the fit, in metres: infinite if islands were joined. The tie fades if it still disagrees
    /// by more than `doubtM` when the poses are relaxed.
    double tie(int frame, int target, const icp::Fit& fit, double doubtM);
    /// Moves an island's poses to agree with all their ties.
    void relax(int island);

private:
    void join(int frame, int target, const Rigid3d& targetFromFrame);

    std::vector<Rigid3d> worldFromFrame_;
    std::vector<int> islands_;
    std::vector<icp::PoseEdge> edges_;
};

}  // namespace maquette::tracking
