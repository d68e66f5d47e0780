#pragma once

#include "core/geo/geo_solver.h"

// Surveyed points that are kept out of the fit, and so test it.
namespace maquette::geo {

/// Moves the named points out of the survey. It warns of a name that is not there.
[[nodiscard]] Survey takeCheckPoints(Survey& survey, const std::vector<std::string>& names,
                                     std::vector<Warning>& warnings);

/// Adds their errors to the result's georeference, and the finding `control_check`.
void measureCheckPoints(GeoResult& result, Survey checks, double accuracyM);

}  // namespace maquette::geo
