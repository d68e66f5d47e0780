#pragma once

#include "core/project/transfers.h"
#include "core/stereo/stereo_map.h"

namespace maquette {

/// The depth stage's result is a filtered `StereoMap` for each photo that is placed and has neighbours.
inline void transfer(Archive& archive, StereoMap& map) {
    archive(static_cast<DepthMap&>(map), map.details);
}

}  // namespace maquette
