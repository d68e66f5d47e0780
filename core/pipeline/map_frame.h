#pragma once

#include "core/geo/map_frame.h"
#include "core/pipeline/workspace.h"

// Where the world lies on the map; `MapFrame` itself is in core/geo/map_frame.h. It follows from the survey
// or the scans' own system, the settings of `DeliveryOptions`, and the edits that place or scale the model.
namespace maquette {

/// Local until the poses are solved. Making one may take a tenth of a second, so keep it. Throws
/// `bad_setting`, `missing_library` or `lost_edit`.
[[nodiscard]] MapFrame mapFrameOf(const Workspace& workspace);

/// Whether that would have a coordinate system. This needs no PROJ.
[[nodiscard]] bool hasMapSystem(const Workspace& workspace);

/// Adds to a declaration all that the map depends on, and sets its `run`:
///
///     return onTheMap({.name = "elevation", .reads = {{kCloud}}, ...}, plan, runElevation);
[[nodiscard]] Stage onTheMap(Stage stage, const Plan& plan,
                             std::function<void(StageContext&, const MapFrame&)> run);

}  // namespace maquette
