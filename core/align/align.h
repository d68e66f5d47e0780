#pragma once

#include "core/align/options.h"
#include "core/align/thinning.h"
#include "core/base/rigid.h"
#include "core/base/solver.h"

namespace maquette {

/// A rough pose that the user has given, between the coordinates of two files.
struct AlignStart {
    int source = 0, target = 0;
    Rigid3d targetFromSource;
};

enum class ScanFate { Placed, TooFewPoints, FitsNowhere, OtherGroup };

struct ScanPose {
    ScanFate fate = ScanFate::Placed;
    Vec3d middle;           ///< In the file's coordinates. The scan's own frame has its origin there.
    Rigid3d worldFromScan;  ///< A scan that is not placed is where its file has it.

    [[nodiscard]] Rigid3d worldFromFile() const { return worldFromScan * Rigid3d{.translation = -middle}; }
};

struct ScanOverlap {
    int first = 0, second = 0;
    float overlap = 0;      ///< The share of one scan that lies on the other; the larger of the two.
    float residual = 0;     ///< From point to plane, as a root mean square, in the scans' unit.
    int unconstrained = 0;  ///< How many motions this pair alone leaves free.
};

/// The world has the axes of the first scan that is placed.
struct Alignment {
    Vec3d origin;    ///< Add it to a position in the world to get that scan's coordinates.
    float cell = 0;  ///< The length that all distances were derived from.
    std::vector<ScanPose> scans;
    std::vector<ScanOverlap> overlaps;
};

/// Aligns range scans that lie in any poses and share any unit. docs/methods.md describes the method.
class AlignSolver final : public Solver {
public:
    AlignSolver(Backend& backend, std::vector<align::ScanPoints> scans, const AlignOptions& options = {},
                std::vector<AlignStart> starts = {});
    ~AlignSolver() override;

    /// Before the first step: the scans lie on one map already, so none is moved or left out.
    void keepPlaces() { keepsPlaces_ = true; }
    [[nodiscard]] AlignOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    /// Throws the Error `too_few_points` if no scan has a surface.
    StepRecord step(Watch watch) override;

    /// These require `finished()`.
    [[nodiscard]] const Alignment& alignment() const { return alignment_; }
    /// A scan's thinned points in its own frame, with normals that face the sensor; its colours and weights
    /// say nothing.
    [[nodiscard]] DeviceCloud sampleOf(int scan) const;

private:
    enum class Phase { Thin, Describe, Search, Icp, Judge, Assemble, Joint, Finish, Done };
    struct Work;

    StepRecord advance(Watch watch);
    StepRecord thin();
    StepRecord describe();
    StepRecord search();
    StepRecord judge();
    StepRecord assemble();
    StepRecord takeAsTheyLie();
    StepRecord finish();
    void nextPair();

    AlignOptions options_;
    bool keepsPlaces_ = false;
    Phase phase_ = Phase::Thin;
    std::unique_ptr<Work> work_;
    Alignment alignment_;
};

}  // namespace maquette
