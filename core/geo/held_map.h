#pragma once

#include "core/geo/geo_solver.h"

// A model that lay on the map before its photos changed.
namespace maquette::geo {

/// Gives a result the earlier origin, if that is on the same map and near the model. Returns whether it has
/// it now.
bool takeOrigin(GeoResult& result, const Georeference& earlier);

/// `adjusted` is what fitting `held` to the survey again has made of it, at the same origin. Returns that
/// result for the held model, with that model's own errors; nothing if it fits the survey clearly worse.
[[nodiscard]] std::optional<GeoResult> heldOnTheMap(const SparseModel& held, const GeoResult& adjusted,
                                                    const Survey& survey, double controlAccuracyM);

}  // namespace maquette::geo
