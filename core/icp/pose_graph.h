#pragma once

#include <vector>

#include "core/icp/motion_system.h"

namespace maquette::icp {

/// One alignment of two nodes.
struct PoseEdge {
    int target = 0, source = 0;
    Rigid3d targetFromSource;
    /// The system that the alignment ended with, summed in the target's frame. Only its matrix is used.
    MotionSums stiffness;
    /// Above 0, the edge may be wrong: it fades once the poses put its points farther than this from where it
    /// wants them, as a root mean square.
    double doubtDistance = 0;
};

/// Moves all poses but the first to agree with the edges, by Gauss-Newton. Nodes that no edge ties to the
/// first stay about where they are. Returns each edge's final weight, from 0 to 1.
std::vector<double> relaxPoses(std::vector<Rigid3d>& worldFromNode, const std::vector<PoseEdge>& edges);

/// How far the poses put an edge's points from where it wants them, as a root mean square.
[[nodiscard]] double strainOf(const std::vector<Rigid3d>& worldFromNode, const PoseEdge& edge);

}  // namespace maquette::icp
