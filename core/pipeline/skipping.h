#pragma once

#include "core/pipeline/workspace.h"

// A stage is skipped if it is switched off, or if the user has supplied all that it leads to. It has no
// manifest.
namespace maquette {

[[nodiscard]] bool isSkipped(const Project& project, const std::string& stageName);

/// The stage whose result stands in for that of a skipped one, or null if none does.
[[nodiscard]] const char* standInFor(const std::string& stageName);

/// The last stage before `index` that is not skipped, or null.
[[nodiscard]] const StageStatus* stageBefore(const std::vector<StageStatus>& stages, std::size_t index);

}  // namespace maquette
