#pragma once

#include "core/synthetic/render.h"

namespace maquette::synthetic {

/// `sampleScene()` three times as large, as a depth camera needs it.
[[nodiscard]] Scene recordingScene();

/// A camera in the hand of someone who walks around `recordingScene()`, once in 144 frames, for ever.
[[nodiscard]] Camera recordingCamera(double frame, int width);

/// What a depth camera would measure, in millimetres: noise grows with distance, and grazing rays are lost.
[[nodiscard]] Image<std::uint16_t> sensedDepth(const Rendering& rendering, const Camera& camera,
                                               std::uint32_t seed);

}  // namespace maquette::synthetic
