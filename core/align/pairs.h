#pragma once

#include <compare>
#include <memory>

#include "core/align/pair_kernels.h"
#include "core/align/scan.h"
#include "core/base/snapshot.h"

namespace maquette::align {

/// Of up to this many scans, every two are compared. Of more, no scan costs more than it does among these.
inline constexpr std::size_t kFewScans = 16;

/// Two scans overlap if this share of one lies on the other.
inline constexpr float kLeastOverlap = 0.03f;
/// A fit is judged by the points that have the other surface within this reach.
inline constexpr float kJudgedReachCells = 3;
/// Of one scan in a snapshot: what a view draws without delay.
inline constexpr int kShownSamples = 12'000;

struct ScanPair {
    int source = 0, target = 0;

    auto operator<=>(const ScanPair&) const = default;
};
/// With the later of the two as the source.
[[nodiscard]] inline ScanPair pairOf(int a, int b) {
    return {maxOf(a, b), minOf(a, b)};
}

/// Two scans, and a pose between them.
struct Link {
    int source = 0, target = 0;
    Rigid3d targetFromSource;
    float side = 0;  ///< 1 or -1 if it is known whether the two scans' normals agree in sign.

    [[nodiscard]] Link reversed() const { return {target, source, inverse(targetFromSource), side}; }
};

/// The robust scale, in weighted deviations of the residuals. The weights make those a little too small.
inline constexpr float kScaleDeviations = 3.5f;

/// A motion is free if it is less stiff than this share of the stiffest. Noise in the normals gives a plane
/// nearly this much.
inline constexpr float kLeastFirmness = 0.004f;

/// What one job found.
struct PairResult {
    PairSums sums;
    int samples = 0;

    [[nodiscard]] icp::MotionSums motion() const;
    [[nodiscard]] float inliers() const { return sums[icp::kInlierSlot]; }
    /// The next iteration's robust scale: about three deviations of the inliers' residuals.
    [[nodiscard]] float nextScale(float lowest, float highest) const;
    /// How many motions the pairs leave free.
    [[nodiscard]] int unconstrained() const;
};

enum class StartKind { Searched, AsItLies, Given };

/// How well two scans, or two groups of them, fit. Areas are in points of the fine grid.
struct Fit {
    float shared = 0;    ///< The area that lies on the other's surface.
    float clashing = 0;  ///< The area that lies just over it, or cuts through it.
    float overlap = 0;   ///< The shared part of the scan that has the larger share.
    float residual = 0;  ///< On the shared area, as a root mean square.
    float side = 1;      ///< -1 if the two scans' normals are on opposite sides.
    int unconstrained = 0;
    float trespassing = 0;   ///< The area in space that the other's sensor saw to be empty.
    bool insideOut = false;  ///< Both scans know their outside, and one lies the wrong way round.

    [[nodiscard]] float agreement() const { return shared > 0 ? shared / (shared + clashing) : 0; }
    /// Whether enough is shared, and little enough clashes.
    [[nodiscard]] bool suffices(StartKind start, float minOverlap, float minAgreement) const;
};

/// The scans, and the measurements between them.
struct ScanSet {
    Backend& backend;
    std::vector<Scan> scans;
    float cell = 0;  ///< Of the coarse grid: the unit of every distance.

    [[nodiscard]] PairJob jobFor(const Link& link, int samples, float reach, float scale) const;
    [[nodiscard]] std::vector<PairResult> run(const std::vector<PairJob>& jobs) const;
    /// Looks from both ends of each link. Where a link's side is not known, the shared area decides it.
    [[nodiscard]] std::vector<Fit> judge(const std::vector<Link>& links, int samples) const;
    /// A snapshot of the kind "icp" with the samples of all the jobs, each moved by its entry of the poses.
    [[nodiscard]] std::shared_ptr<Snapshot> trace(const std::vector<PairJob>& jobs,
                                                  const std::vector<Rigid3d>& shownFromTarget) const;
};

}  // namespace maquette::align
