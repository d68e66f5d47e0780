#include "core/icp/pose_graph.h"

#include <Eigen/SparseCholesky>
#include <array>

namespace maquette::icp {
namespace {

/// A turn, then a shift.
using Motion = std::array<Vec3d, 2>;

double product(const Motion& a, const MotionSums& stiffness, const Motion& b) {
    double sum = 0;
    for (int i = 0; i < 6; ++i)
        for (int j = 0; j < 6; ++j)
            sum += a[i / 3][i % 3] * stiffness[slotOf(minOf(i, j), maxOf(i, j))] * b[j / 3][j % 3];
    return sum;
}

/// In the target's frame, from where the edge wants the source to where the poses put it.
Motion errorOf(const std::vector<Rigid3d>& worldFromNode, const PoseEdge& edge) {
    const Rigid3d error =
        inverse(worldFromNode[edge.target]) * worldFromNode[edge.source] * inverse(edge.targetFromSource);
    return {axisAngleOf(error.rotation), error.translation};
}

/// The six unit motions of the world, as a node's frame sees them.
std::array<Motion, 6> unitMotions(const Rigid3d& nodeFromWorld) {
    std::array<Motion, 6> motions;
    for (int i = 0; i < 3; ++i) {
        const Vec3d axis = nodeFromWorld.rotation.column(i);
        motions[i] = {axis, cross(nodeFromWorld.translation, axis)};
        motions[i + 3] = {Vec3d{}, axis};
    }
    return motions;
}

/// The unknowns are a motion of the world for each node but the first.
class GraphSystem {
public:
    explicit GraphSystem(int nodeCount) : gradient_(Eigen::VectorXd::Zero(6 * Eigen::Index(nodeCount - 1))) {}

    void add(const std::vector<Rigid3d>& worldFromNode, const PoseEdge& edge, double weight) {
        const std::array<Motion, 6> units = unitMotions(inverse(worldFromNode[edge.target]));
        const Motion error = errorOf(worldFromNode, edge);
        const int source = 6 * (edge.source - 1), target = 6 * (edge.target - 1);
        for (int i = 0; i < 6; ++i) {
            const double slope = weight * product(units[i], edge.stiffness, error);
            if (source >= 0) gradient_[source + i] += slope;
            if (target >= 0) gradient_[target + i] -= slope;
            for (int j = 0; j < 6; ++j) {
                const double value = weight * product(units[i], edge.stiffness, units[j]);
                addEntry(source + i, source + j, value);
                addEntry(target + i, target + j, value);
                addEntry(maxOf(source, target) + i, minOf(source, target) + j, -value);
            }
        }
    }

    /// Empty if the factorisation fails.
    [[nodiscard]] Eigen::VectorXd solve() {
        for (int i = 0; i < gradient_.size(); ++i) entries_.emplace_back(i, i, 1e-30);
        Eigen::SparseMatrix<double> matrix(gradient_.size(), gradient_.size());
        matrix.setFromTriplets(entries_.begin(), entries_.end());
        Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors;
        factors.setShift(0, 1 + 1e-10);
        factors.compute(matrix);
        if (factors.info() != Eigen::Success) return {};
        return factors.solve(gradient_);
    }

private:
    void addEntry(int row, int column, double value) {
        if (column >= 0 && row >= column) entries_.emplace_back(row, column, value);
    }

    std::vector<Eigen::Triplet<double>> entries_;
    Eigen::VectorXd gradient_;
};

}  // namespace

double strainOf(const std::vector<Rigid3d>& worldFromNode, const PoseEdge& edge) {
    const MotionSums& stiffness = edge.stiffness;
    const double weight = stiffness[slotOf(3, 3)] + stiffness[slotOf(4, 4)] + stiffness[slotOf(5, 5)];
    const Motion error = errorOf(worldFromNode, edge);
    return weight > 0 ? std::sqrt(maxOf(product(error, stiffness, error), 0.0) / weight) : 0;
}

std::vector<double> relaxPoses(std::vector<Rigid3d>& worldFromNode, const std::vector<PoseEdge>& edges) {
    constexpr int kMaxIterations = 30;
    // At rest, no node turns by this much, and no weight changes by a ten-thousandth.
    constexpr double kRestingRadians = 1e-7, kRadiansPerWeight = 1e-3;
    std::vector<double> weights(edges.size(), 1.0);
    const int nodeCount = int(worldFromNode.size());
    // The first step trusts every edge, since a true loop starts out as strained as a false one.
    for (int iteration = 0; iteration < kMaxIterations && nodeCount > 1; ++iteration) {
        GraphSystem system(nodeCount);
        for (std::size_t i = 0; i < edges.size(); ++i) system.add(worldFromNode, edges[i], weights[i]);
        const Eigen::VectorXd step = system.solve();
        if (step.size() == 0 || !step.allFinite()) break;
        double change = 0;
        for (int node = 1; node < nodeCount; ++node) {
            const double* x = &step[6 * Eigen::Index(node - 1)];
            const Vec3d turn{-x[0], -x[1], -x[2]}, shift{-x[3], -x[4], -x[5]};
            // Turned about its own origin, a node far from the world's takes no error of second order.
            Rigid3d& pose = worldFromNode[node];
            pose = {rotationFromAxisAngle(turn) * pose.rotation,
                    pose.translation + cross(turn, pose.translation) + shift};
            change = maxOf(change, norm(turn));
        }
        for (std::size_t i = 0; i < edges.size(); ++i) {
            if (edges[i].doubtDistance <= 0) continue;
            const double weight =
                1 / square(1 + square(strainOf(worldFromNode, edges[i]) / edges[i].doubtDistance));
            change = maxOf(change, kRadiansPerWeight * std::abs(weight - weights[i]));
            weights[i] = weight;
        }
        if (change < kRestingRadians) break;
    }
    return weights;
}

}  // namespace maquette::icp
