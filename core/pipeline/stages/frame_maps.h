#pragma once

#include "core/features/still_parts.h"
#include "core/pipeline/graph/ports.h"
#include "core/project/soundness.h"

namespace maquette {

/// For the photos of `kFeatures`.
inline constexpr Port<FrameMaps> kSteadiness{{"steadiness"}};

inline void transfer(Archive& archive, FrameMaps& frames) {
    archive(frames.ofPhoto, frames.maps);
    for (const int map : frames.ofPhoto)
        requireSound(map == -1 || (isIndex(map, frames.maps.size()) && !frames.maps[map].pixels.empty()));
}

}  // namespace maquette
