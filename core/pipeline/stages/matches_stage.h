#pragma once

#include "core/base/photo_pair.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {

inline constexpr Port<std::vector<PhotoPair>> kPairs{{"pairs"}};
/// How many photos have unmoving matches with another that contradict the moving ones.
inline constexpr Port<int> kBackdropPhotos{{"backdrop_photos"}};

}  // namespace maquette
