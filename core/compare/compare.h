#pragma once

#include <optional>

#include "core/base/error.h"
#include "core/base/geometry.h"
#include "core/base/rigid.h"
#include "core/base/solver.h"

namespace maquette {

/// Measures how far each vertex of a subject lies from a reference: from its faces or, if it has none, from
/// its nearest point.
class DistanceSolver final : public Solver {
public:
    /// Both must have points, share a unit and outlive the solver. With `aligns`, the subject is first laid
    /// on the reference, from any pose.
    DistanceSolver(Backend& backend, const Geometry& subject, const Geometry& reference, bool aligns = false);
    ~DistanceSolver() override;

    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    StepRecord step(Watch watch) override;

    /// Between their coordinates, origins included; so far.
    [[nodiscard]] Rigid3d referenceFromSubject() const;
    /// Between their `positions`; so far.
    [[nodiscard]] const Rigid3d& localPose() const { return pose_; }
    /// False between two clouds without normals, which have no outside.
    [[nodiscard]] bool isSigned() const;
    /// One for each vertex, positive outside the reference. Requires `finished()`.
    [[nodiscard]] Buffer<float> takeDistances() { return std::move(distances_); }

private:
    enum class Phase { Index, Search, Icp, Measure, Done };
    struct Work;

    StepRecord index();
    StepRecord search();
    StepRecord icp();
    StepRecord measure();

    Backend& backend_;
    const Geometry& subject_;
    const Geometry& reference_;
    bool aligns_;
    Phase phase_ = Phase::Index;
    Rigid3d pose_;
    std::unique_ptr<Work> work_;
    Buffer<float> distances_;
};

/// Of the distances' magnitudes, but for the mean and the histogram.
struct DistanceSummary {
    static constexpr int kBins = 60;

    int count = 0;
    double rms = 0, mean = 0, median = 0, p95 = 0, max = 0;
    double tolerance = 0;
    double within = 0, above = 0, below = 0;  ///< Shares, which add up to 1.
    /// The histogram and the colours go from `-range` to `range`. Its end bins also hold all beyond.
    double range = 0;
    std::vector<unsigned> histogram;

    /// Grey within the tolerance; beyond it, yellow to red outside and light to dark blue inside.
    [[nodiscard]] Rgba8 colorOf(double distance) const;
    [[nodiscard]] std::vector<Rgba8> colorsOf(const std::vector<float>& distances) const;
};

/// Requires a distance, and a tolerance that is not negative.
[[nodiscard]] DistanceSummary summarise(const Buffer<float>& distances, double tolerance);

/// A round number near a thousandth of the shape's size.
[[nodiscard]] double usualTolerance(const Geometry& reference);

/// What suggests that the figures are not those that the user is after.
[[nodiscard]] std::vector<Warning> doubtsAbout(const Geometry& subject, const Geometry& reference,
                                               const DistanceSummary& summary, bool isAligned);

}  // namespace maquette
