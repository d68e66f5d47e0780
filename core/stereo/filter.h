#pragma once

#include <memory>

#include "core/stereo/options.h"
#include "core/stereo/stereo_map.h"

namespace maquette {

/// Keeps what was measured and what the overlapping maps (`kMaxOverlaps` at most) confirm, without speckles.
[[nodiscard]] StereoMap filterDepth(Backend& backend, const StereoMap& map,
                                    const std::vector<std::shared_ptr<const StereoMap>>& overlaps,
                                    const DepthOptions& options);

}  // namespace maquette
