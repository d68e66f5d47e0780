#pragma once

#include "core/geo/survey.h"
#include "core/pipeline/workspace.h"

// What the user is told about the model's place on the map.
namespace maquette {

/// Lines on the coordinates, and on how well GPS and each control point agree with the model. None for a
/// model that lies in no coordinate system.
[[nodiscard]] std::vector<std::string> mapStatement(const Workspace& workspace);

/// The check points' errors, or that there are none.
[[nodiscard]] std::string accuracyStatement(const Georeference& reference);

}  // namespace maquette
