#pragma once

#include <optional>

#include "core/registration/pair_icp.h"

namespace maquette::registration {

/// Finds how two captures fit: a search at each scale, ICP of all its guesses on the coarse grid, and ICP of
/// the best on the fine grid.
class PairSearch {
public:
    /// A start takes the place of the search.
    PairSearch(Captures& captures, int source, int target, const std::optional<Link>& start,
               const RegisterOptions& options);

    [[nodiscard]] bool finished() const { return !icp_ && rounds_.empty(); }
    /// The share of the scales that has been searched.
    [[nodiscard]] float progress() const { return float(searched_) / float(scaleCount_ + 1); }
    StepRecord step(const RegisterOptions& options, Watch watch);
    /// The poses that were judged last in each round, the credible ones first.
    [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

private:
    StepRecord search(const RegisterOptions& options);
    StepRecord judge(const RegisterOptions& options);
    void addStart(const Link& link, align::StartKind kind);

    Captures& captures_;
    int source_, target_;
    std::vector<std::vector<double>> rounds_;  ///< The scales that are still to be searched.
    int searched_ = 0, scaleCount_ = 0;
    std::vector<Candidate> starts_, candidates_;
    std::optional<PairIcp> icp_;
};

}  // namespace maquette::registration
