#pragma once

#include <vector>

#include "core/texture/survey_kernels.h"

namespace maquette::texture {

/// The exposure of each view that makes them agree best on the samples' colours. Their mean stays as it was.
[[nodiscard]] std::vector<Exposure> fitExposures(const std::vector<FaceSample>& samples,
                                                 const std::vector<View>& views);

}  // namespace maquette::texture
