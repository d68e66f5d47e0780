#pragma once

#include "core/base/keypoint.h"
#include "core/base/photo_info.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {

/// For each photo that can be read and is sharp enough, in pixels of the original.
inline constexpr PhotoPort<Features> kFeatures{{"features"}};
/// For the same photos or, after the stage "cameras", for the placed ones.
inline constexpr Port<std::vector<PhotoInfo>> kPhotoInfos{{"photo_infos", 2}};

}  // namespace maquette
