#pragma once

#include "core/registration/captures.h"

// The search over scale.
namespace maquette::registration {

/// The ratio of two of the usual units that is nearest to `scale`; it may be 1.
[[nodiscard]] double nearestUnitRatio(double scale);

/// The scales of target-from-source that are worth a search, in rounds. A round is tried only if those before
/// it gave no fit.
[[nodiscard]] std::vector<std::vector<double>> scalesToSearch(const Capture& source, const Capture& target);

/// Guesses at the pose near one of those scales. Each has the smaller capture as its source.
[[nodiscard]] std::vector<Link> searchAtScale(Captures& captures, int source, int target, double scale,
                                              int most);

}  // namespace maquette::registration
