#pragma once

#include "core/registration/groups.h"
#include "core/registration/pull.h"

namespace maquette::registration {

/// ICP of all the captures of one group at once: every overlap pulls on the poses, and on the scales of those
/// that are not measured.
class JointIcp {
public:
    JointIcp(Captures& captures, Groups& groups, int group);

    [[nodiscard]] bool finished() const;
    StepRecord iterate(Watch watch);

private:
    struct Edge {
        int source = 0, target = 0;
        float cell = 0, scale = 0;  ///< In the target's unit.
        Pull last;
    };
    [[nodiscard]] align::PairJob jobOf(const Edge& edge, int samples) const;
    /// For each capture, a motion of the group's frame about its origin, with a lever of 1.
    [[nodiscard]] Eigen::VectorXd solve() const;
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;

    Captures& captures_;
    Groups& groups_;
    std::vector<int> members_;
    int anchor_;
    std::vector<Edge> edges_;
    int iteration_ = 0;
    bool settled_ = false;
};

}  // namespace maquette::registration
