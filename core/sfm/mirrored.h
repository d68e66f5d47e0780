#pragma once

#include <functional>
#include <memory>

#include "core/sfm/sfm.h"

namespace maquette {

/// The photos that were saved with left and right swapped, unlike most. In a symmetric scene they match the
/// others a little, and would be placed on the wrong side. So the weakest links of the backbone are matched
/// again, with one of their photos turned over.
[[nodiscard]] std::vector<int> findMirrored(
    Backend& backend, const SfmInput& input,
    const std::function<std::shared_ptr<const Features>(int photo)>& featuresOf);

}  // namespace maquette
