#pragma once

#include "core/base/mat.h"

namespace maquette {

/// Between our camera's axes and those of OpenGL, ARKit and BAL, with y up and z backward; either way.
inline constexpr Mat3d kHalfTurnAboutX{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

}  // namespace maquette
