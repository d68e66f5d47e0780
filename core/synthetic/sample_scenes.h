#pragma once

#include "core/synthetic/render.h"

namespace maquette::synthetic {

/// An architect's model of a hill town on a round base 0.6 m wide, whose top is at z = 0. In metres.
[[nodiscard]] Scene sampleScene();

struct RingOptions {
    int count = 24;
    int width = 1024, height = 768;
    double k1 = 0;  ///< Radial distortion.
    /// Neighbours are at most this far apart, so that they match: few cameras cover an arc, not the ring.
    double maxStepDegrees = 15;
};

/// Cameras about 0.87 m from `sampleScene()`, in order around it, at varying heights, sharing one lens.
[[nodiscard]] std::vector<Camera> sampleCameras(const RingOptions& options = {});

}  // namespace maquette::synthetic
