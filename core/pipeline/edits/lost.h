#pragma once

#include "core/pipeline/edits/action.h"

// Edits whose inputs have changed or moved.
namespace maquette {

/// "forget": from here on, the edits in force that are of these kinds count for nothing, while later ones
/// stay. Without kinds it takes those that are lost. Throws the Error `bad_edit` if there is none.
[[nodiscard]] Edit forgetEdit(const Workspace& workspace, const std::vector<std::string>& kinds = {});

/// About edits that no longer have their effect, and those that take the model off the map.
[[nodiscard]] std::vector<Warning> editWarnings(const Workspace& workspace);

}  // namespace maquette
