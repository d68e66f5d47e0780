#pragma once

#include "core/base/photo_pair.h"
#include "core/base/solver.h"
#include "core/matching/match_options.h"

namespace maquette {

/// Chooses pairs of photos, matches their features and verifies the matches. A step is a batch of pairs.
class MatchSolver final : public Solver {
public:
    MatchSolver(Backend& backend, const std::vector<MatchPhoto>& photos, const MatchOptions& options);
    ~MatchSolver() override;

    /// Read again at each step, except for the choice of pairs.
    [[nodiscard]] MatchOptions& options();
    [[nodiscard]] bool finished() const override;
    StepRecord step(Watch watch) override;
    /// The linked pairs, with `first < second`, sorted. Call it once, when finished.
    [[nodiscard]] std::vector<PhotoPair> takePairs();

private:
    struct State;
    std::unique_ptr<State> state_;
};

[[nodiscard]] std::vector<PhotoPair> matchPhotos(Backend& backend, const std::vector<MatchPhoto>& photos,
                                                 const MatchOptions& options = {});

}  // namespace maquette
