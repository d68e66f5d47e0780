#pragma once

#include "core/synthetic/render.h"

// A town as large as is wanted, for captures of thousands of photos. Lengths are metres, and x is east.
namespace maquette::synthetic {

struct TownFlight {
    int count = 100;
    int width = 640, height = 480;
};

/// A drone's survey from 80 m, to and fro over a square grid, with about 75 % of overlap along its lines and
/// 65 % across. The camera looks 12° ahead of straight down, and sways.
[[nodiscard]] std::vector<Camera> townCameras(const TownFlight& flight);

/// `seed` chooses the sensor's noise. The lens must not roll.
[[nodiscard]] Image<Rgba8> renderTown(Backend& backend, const Camera& camera, int seed);

}  // namespace maquette::synthetic
