#pragma once

#include "core/sfm/sfm.h"

// Tests of solved cameras; docs/performance.md says how well they do.
namespace maquette {

/// Fewer matches than this can be chance, or a patch that has moved.
inline constexpr std::size_t kFewestTellingMatches = 30;

/// What a solution looks like beside the matches.
struct Evidence {
    int placed = 0;
    int links = 0;  ///< Those of the backbone that are between placed photos, and strong enough to tell.
    std::vector<int> contradicted;  ///< Of those, as indices into the input's pairs.
    double misfit = 0;              ///< The `misfitOf` that a fifth of them exceed.
    double pattern = 0;  ///< The residuals' smooth part across each photo, as a share of their random part.
    std::vector<int> patterned;  ///< The photos that have a pattern.
    double errorPx = 0;          ///< The median over the points that three photos or more have seen.
    double focalDoubt = 0;       ///< As in `SfmResult`; `weigh` does not set it.

    /// Good lenses leave up to 0.3.
    static constexpr double kNoticeablePattern = 0.4;
};

[[nodiscard]] Evidence weigh(const SparseModel& model, const SfmInput& input);
[[nodiscard]] std::vector<Finding> findingsOf(const Evidence& evidence, const SfmInput& input);

/// Tests a model that the user supplies against the observations of its own tie points. Nothing if it has
/// none.
[[nodiscard]] std::optional<Finding> ownPointsFinding(const SparseModel& model);

}  // namespace maquette
