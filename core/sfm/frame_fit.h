#pragma once

#include <vector>

#include "core/base/similarity.h"

namespace maquette {

/// One camera in two frames.
struct CameraTwice {
    Rigid3d fromTarget, fromSource;
};

/// The target-from-source that lays two or more cameras on themselves. The rotation comes from how they are
/// turned, since centres on one line would leave it open.
[[nodiscard]] Similarity fitFrame(const std::vector<CameraTwice>& cameras);

}  // namespace maquette
