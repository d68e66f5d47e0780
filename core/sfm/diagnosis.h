#pragma once

#include <vector>

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// The result from the parts that were built, the largest first, with its reasons and warnings.
[[nodiscard]] SfmResult resultOf(const std::vector<Scene>& parts, const SfmInput& input,
                                 const SfmOptions& options);

/// Throws the Error that says why no part could be built.
[[noreturn]] void refuse(const SfmInput& input, bool lacksBaseline);

}  // namespace maquette::sfm
