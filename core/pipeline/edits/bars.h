#pragma once

#include "core/pipeline/edits/scale.h"

// Several scale bars at once. Each change is a scale edit that holds them all.
namespace maquette {

/// Those of the scale in force, in the model frame. None until the poses are solved. Throws `lost_edit`.
[[nodiscard]] std::vector<ScaleBar> scaleBarsOf(const Workspace& workspace);

[[nodiscard]] Edit addBarEdit(const Workspace& workspace, const SeenFrame& frame, const ScaleBar& bar);
/// They count from 1. Without the last one the model has no scale of the user's.
[[nodiscard]] Edit removeBarEdit(const Workspace& workspace, double number);

/// Such as "1.20 mm (+0.40 %)".
[[nodiscard]] std::string residualText(const ScaleBar& bar);
/// Adds the warning `bars_disagree`.
void doubtBars(const Project& project, std::vector<Warning>& warnings);

}  // namespace maquette
