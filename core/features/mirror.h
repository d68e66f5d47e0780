#pragma once

#include "core/base/keypoint.h"

namespace maquette {

/// The features that the photo would have if left and right were swapped. Only SIFT descriptors come out
/// right; others then match nothing.
[[nodiscard]] Features mirrored(Backend& backend, const Features& features);

}  // namespace maquette
