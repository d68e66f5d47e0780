#pragma once

#include "core/stereo/fusion.h"
#include "core/stereo/options.h"

namespace maquette::test {

/// Runs every pass over every photo, with all of them in memory. `photos` follow `model.photos`, as does the
/// result, which is null for a photo that has no neighbours.
[[nodiscard]] std::vector<FusionInput> findDepthMaps(Backend& backend, const SparseModel& model,
                                                     const std::vector<Image<Rgba8>>& photos,
                                                     const DepthOptions& options);

[[nodiscard]] DeviceCloud fuseDepthMaps(Backend& backend, const SparseModel& model,
                                        const std::vector<FusionInput>& maps);

}  // namespace maquette::test
