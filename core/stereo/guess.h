#pragma once

#include "core/stereo/stereo_map.h"
#include "core/stereo/stereo_photo.h"

namespace maquette {

/// Gives the bare areas of a filtered map the planes that the depths around them lie on, marked as guesses.
void guessPlanes(Backend& backend, const StereoPhoto& photo, StereoMap& map);

}  // namespace maquette
