#pragma once

#include "core/base/photo_pair.h"
#include "core/base/solver.h"
#include "core/matching/known_pairs.h"
#include "core/matching/match_options.h"

namespace maquette {

/// What came of some of a round's pairs.
struct MatchShare {
    std::vector<int> screenCounts;  ///< Of the screen: each pair's matches.
    std::vector<PhotoPair> linked, still;
    std::vector<int>
        backdropPhotos;  ///< Those of the pairs whose still matches contradict their moving ones.
    int pairCount = 0;
};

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
    /// How many photos have a pair whose still matches contradict its moving ones.
    [[nodiscard]] int backdropPhotoCount() const;

    /// May be filled before the first step.
    [[nodiscard]] KnownPairs& known();
    [[nodiscard]] const PairLog& log() const;

    // In place of steps, several solvers can each compute a share of a round, and then all take every share.
    [[nodiscard]] MatchShare computeShare(int index, int count);
    /// In the order of their indices.
    void takeShare(const MatchShare& share);
    void endRound();
    [[nodiscard]] static int mostRounds(std::size_t photoCount, const MatchOptions& options);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace maquette
