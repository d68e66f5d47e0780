#pragma once

#include "core/pipeline/graph/ports.h"
#include "core/stereo/stereo_map.h"

namespace maquette {

/// Filtered, for each photo that is placed and has neighbours.
inline constexpr PhotoPort<StereoMap> kDepthMaps{{"depth_maps"}};

inline void transfer(Archive& archive, StereoMap& map) {
    archive(static_cast<DepthMap&>(map), map.details);
}

}  // namespace maquette
