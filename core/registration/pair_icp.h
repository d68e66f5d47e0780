#pragma once

#include "core/align/pair_icp.h"
#include "core/registration/judge.h"
#include "core/registration/pull.h"

namespace maquette::registration {

/// ICP between two captures from several starts at once. It solves for the scale unless both are measured.
class PairIcp {
public:
    /// Each start has the smaller capture as its source. Requires at least one.
    PairIcp(Captures& captures, const std::vector<Candidate>& starts, Grid grid);

    [[nodiscard]] Grid grid() const { return grid_; }
    [[nodiscard]] bool finished() const;
    /// One iteration. The record is that of the start that fits best so far.
    StepRecord iterate(Watch watch);
    /// At most `most` candidates that differ from each other, with their fits, the best first.
    [[nodiscard]] std::vector<Candidate> judged(int most) const;

private:
    struct Track {
        Candidate candidate;
        align::Funnel funnel;
        double firstScale = 1;
        Pull last;

        [[nodiscard]] float promise() const;
    };
    [[nodiscard]] align::PairJob jobOf(const Track& track, int samples) const;

    Captures& captures_;
    Grid grid_;
    std::vector<Track> tracks_;
    int iteration_ = 0;
};

}  // namespace maquette::registration
