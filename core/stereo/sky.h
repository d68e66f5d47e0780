#pragma once

#include "core/stereo/stereo_photo.h"

namespace maquette {

inline constexpr float kSkyDepth = -1;

/// Writes `kSkyDepth` over the sky in a map of the photo's confirmed depths. The world's z must be up.
void markSky(Backend& backend, const StereoPhoto& photo, ImageView<float> depth);

}  // namespace maquette
