#pragma once

#include "ui/model/edit_tools.h"
#include "ui/views/aligned_scans.h"

namespace maquette {

enum class StartMethod { Drag, Pairs };

/// Shows two scans or captures in place of the viewport's layers, lets the user put one roughly on the other,
/// and aligns again from there.
[[nodiscard]] EditTool* makeStartTool(EditTool::Context context, std::shared_ptr<const AlignedScans> scans,
                                      StartMethod method);

}  // namespace maquette
