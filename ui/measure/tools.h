#pragma once

#include "ui/model/edit_tools.h"

namespace maquette {

/// Measures between clicked points, and lists the measurements that are kept.
[[nodiscard]] EditTool* makeMeasureTool(EditTool::Context context);
/// Picks two points and asks for their distance, for one scale bar or several.
[[nodiscard]] EditTool* makeScaleTool(EditTool::Context context);

}  // namespace maquette
