#pragma once

#include "core/bundle/problem.h"

namespace maquette::bundle {

/// Parts the cameras into connected patches of at most `mostCameras`, which share their lenses and nothing
/// else: a point becomes one for each patch that sees it twice. Held points and control points become free.
[[nodiscard]] BundleProblem inPatches(const BundleProblem& problem, int mostCameras);

}  // namespace maquette::bundle
