#pragma once

#include "core/pipeline/workspace.h"

// Parts of the report, which is one self-contained HTML page about whatever the project has finished.
namespace maquette::report {

/// Figures of the furthest geometry and of the cameras; empty until the poses are solved.
[[nodiscard]] std::string pictures(const Workspace& workspace);
/// A plot for each number that changed over the steps of a finished stage.
[[nodiscard]] std::string plots(const Workspace& workspace);

/// The ground resolution, the overlap and previews of the maps; empty unless the photos look at a map's
/// plane.
[[nodiscard]] std::string mapFigures(const Workspace& workspace);

/// The sections on control points, scale bars and measurements.
[[nodiscard]] std::string surveySections(const Workspace& workspace);

}  // namespace maquette::report
