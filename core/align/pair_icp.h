#pragma once

#include "core/align/options.h"
#include "core/align/pairs.h"
#include "core/base/solver.h"

namespace maquette::align {

enum class StartKind { Searched, AsItLies, Given };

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
        float reach = 0, scale = 0;
        PairResult last;
        bool settled = false;
    };
    [[nodiscard]] PairJob jobOf(const Track& track, int samples) const;

    const ScanSet& set_;
    std::vector<Track> tracks_;
    int iteration_ = 0;
};

/// The record of an ICP step, with the values that every kind has.
[[nodiscard]] StepRecord icpRecord(const char* phase, const PairResult& result, int unconstrained);

}  // namespace maquette::align
