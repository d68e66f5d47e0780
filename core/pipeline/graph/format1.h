#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

/// The results that a release of project format 1 has left for the workspace's recipe, by today's stages.
[[nodiscard]] std::map<std::string, Manifest> format1Results(const Workspace& workspace);

}  // namespace maquette
