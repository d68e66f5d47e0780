#pragma once

#include "core/geo/survey.h"
#include "core/pipeline/workspace.h"

// The way from the photos' GPS and the list of control points to a model on the map.
namespace maquette {

class StageContext;

/// The photos' GPS in their UTM zone, without the positions that are plainly wrong, which it warns of.
[[nodiscard]] Survey gpsSurvey(const std::vector<Photo>& photos, const std::vector<PhotoInfo>& infos,
                               std::vector<Warning>& warnings);

/// The GPS and the control points, as far as the options want them. Throws `unreadable` or `bad_control`.
[[nodiscard]] Survey readSurvey(const std::vector<Photo>& photos, const std::vector<PhotoInfo>& infos,
                                const GeoOptions& options, std::vector<Warning>& warnings);

/// The share of a stage's progress that is done when `placeOnMap` starts.
inline constexpr float kProgressBeforeMap = 0.9f;

/// For the stage that solves the cameras: the upright model, fitted to the survey if that allows it. The
/// stage then gets the georeference as a further result.
[[nodiscard]] SparseModel placeOnMap(StageContext& context, SparseModel model, Survey survey);

/// Null unless the cameras are solved and lie on the map. The world frame is then the map's, less the origin.
[[nodiscard]] std::shared_ptr<const Georeference> georeferenceOf(const Workspace& workspace);

/// Lines for the user: where the model lies, and how well GPS and each control point agree with it.
[[nodiscard]] std::vector<std::string> describe(const Georeference& reference);

}  // namespace maquette
