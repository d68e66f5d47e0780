#pragma once

#include "core/align/options.h"
#include "core/align/pairs.h"
#include "core/base/solver.h"

namespace maquette::align {

/// A fit's rank goes with this power of its agreement, so that a tenth less of that outweighs twice the area.
inline constexpr int kAgreementPower = 8;

/// The reach and robust scale of ICP from one start, which narrow as it closes in.
struct Funnel {
    float cell = 0;
    bool searched = true;
    float reach = 0, scale = 0;
    int iterations = 0;
    bool settled = false;  ///< It has converged, or never will.

    /// `radius` is the source's.
    Funnel(StartKind start, float cellSize, float radius);
    /// After an iteration that moved the source by `travel`. `spread` is the scale that its residuals ask
    /// for.
    void narrow(float spread, float inliers, double travel);
    /// Which of several starts fits best so far, and is shown.
    [[nodiscard]] float promise(float spread, float inliers) const;
};

/// One way in which two scans may fit.
struct Candidate {
    Link link;
    StartKind start = StartKind::Searched;
    Fit fit;

    /// Which of two candidates is trusted first.
    [[nodiscard]] double merit() const;
};

/// ICP between two scans from several starts at once.
class PairIcp {
public:
    PairIcp(const ScanSet& set, const std::vector<Candidate>& starts);

    [[nodiscard]] bool finished(const AlignOptions& options) const;
    /// One iteration. The record is that of the start that fits best so far.
    StepRecord iterate(const AlignOptions& options, Watch watch);
    /// Every candidate with its fit, the best first.
    [[nodiscard]] std::vector<Candidate> judged() const;

private:
    struct Track {
        Candidate candidate;
        Funnel funnel;
        PairResult last;
    };
    [[nodiscard]] PairJob jobOf(const Track& track, int samples) const;

    const ScanSet& set_;
    std::vector<Track> tracks_;
    int iteration_ = 0;
};

/// The record of an ICP step, with the values that every kind has.
[[nodiscard]] StepRecord icpRecord(const char* phase, const PairResult& result, int unconstrained);

}  // namespace maquette::align
