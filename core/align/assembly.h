#pragma once

#include "core/align/pair_icp.h"

namespace maquette::align {

/// The indices that have this entry in `groups`.
[[nodiscard]] std::vector<int> membersOf(const std::vector<int>& groups, int group);

/// Scans that have been put together into rigid groups.
struct Assembly {
    std::vector<int> groups;             ///< For each scan, the first scan of its group.
    std::vector<Rigid3d> groupFromScan;  ///< A group has the frame of its first scan.
    std::vector<float> sides;            ///< -1 where a scan's normals are opposite to the first scan's.
    std::vector<ScanPair> joins;         ///< The pairs by which the groups were put together.

    explicit Assembly(int scanCount);
    [[nodiscard]] std::vector<int> members(int group) const { return membersOf(groups, group); }
    /// With its side, which two scans that hardly overlap could not tell for themselves: they would take the
    /// two faces of a thin part for one surface that clashes.
    [[nodiscard]] Link linkOf(int source, int target) const;
    /// Puts the groups of the candidate's two scans together as it says.
    void join(const Candidate& candidate);
};

/// Errors add up along a chain of scans, so a loop may close badly until all are refined jointly. Two groups
/// need only this share of the agreement that a pair needs.
inline constexpr float kGroupLeniency = 0.7f;

[[nodiscard]] bool isCredible(const Candidate& candidate, const AlignOptions& options);

/// Joins groups by the best supported candidates first, unless their other scans would then clash.
[[nodiscard]] Assembly assemble(const ScanSet& set, std::vector<Candidate> candidates,
                                const AlignOptions& options);

/// Joint ICP starts from poses that fit already, so it looks less far for partners than that of a pair.
inline constexpr float kJointReachCells = 2;
/// Exact data would drive the robust scale to nothing.
inline constexpr float kLeastJointScaleCells = 0.01f;
/// The robust scale needs these to come down from its start.
inline constexpr int kFewestJointIterations = 4;

/// ICP of all the scans of one group at once: the overlaps of each with its partners pull on the poses.
class JointIcp {
public:
    JointIcp(const ScanSet& set, Assembly& assembly, int group);

    [[nodiscard]] bool finished(const AlignOptions& options) const;
    StepRecord iterate(const AlignOptions& options, Watch watch);
    /// Every two partners that overlap now, with their fit.
    [[nodiscard]] std::vector<Candidate> overlaps() const;

private:
    struct Edge {
        int source = 0, target = 0;  ///< Among the members.
        float scale = 0;
        float inliers = 0;
    };
    void findEdges();
    /// How many samples each edge gets, of those that it would among few scans.
    [[nodiscard]] int samplesOf(const Edge& edge, int samples) const;
    [[nodiscard]] PairJob jobOf(const Edge& edge, int samples) const;
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;

    const ScanSet& set_;
    Assembly& assembly_;
    std::vector<int> members_;
    std::vector<Edge> edges_;
    int iteration_ = 0;
    int fullIterations_ = -1;  ///< Those on many samples, which come last.
    bool settled_ = false;
};

}  // namespace maquette::align
