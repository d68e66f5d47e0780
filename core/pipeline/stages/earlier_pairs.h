#pragma once

#include "core/matching/match_solver.h"

namespace maquette {

class StageContext;

/// Spares the stage "matches" the pairs that it had tried before the photos changed.
class EarlierPairs {
public:
    /// It tells the solver what is known, and must outlive its work.
    EarlierPairs(StageContext& context, const std::vector<MatchPhoto>& photos, MatchSolver& solver);

    /// Keeps the finished solver's log for the next time.
    void keepLog();

private:
    StageContext& context_;
    MatchSolver& solver_;
    std::vector<std::string> signatures_;  ///< For each photo, the hash of all that its pairs take from it.
    std::shared_ptr<const std::vector<PhotoPair>> linked_;
};

}  // namespace maquette
