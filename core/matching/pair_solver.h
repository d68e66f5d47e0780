#pragma once

#include "core/base/photo_pair.h"
#include "core/base/solver.h"
#include "core/matching/match_options.h"

namespace maquette {

/// Matches one pair of photos a test at a time, for watching: "nearest", "distance_test", "cross_check",
/// "verify" and "guided", without those that the options turn off. The matches are `MatchSolver`'s.
class PairSolver final : public Solver {
public:
    PairSolver(Backend& backend, const MatchPhoto& first, const MatchPhoto& second,
               const MatchOptions& options);
    ~PairSolver() override;

    /// Read again at each step.
    [[nodiscard]] MatchOptions& options();
    [[nodiscard]] bool finished() const override;
    StepRecord step(Watch watch) override;

    /// The matches that have passed every test so far. Requires a step.
    [[nodiscard]] PhotoPair pair() const;
    /// The Hamming distance of each of them.
    [[nodiscard]] std::vector<int> distances() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace maquette
