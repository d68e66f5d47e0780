#pragma once

#include "core/refine/photo.h"

namespace maquette::refine {

/// One pair as refinement sees it, at the photo's size. Pixels are not a number where the two photos do not
/// see the same surface.
struct PairImages {
    DeviceImage<float> own;          ///< The photo's grey from 0 to 255, whole.
    DeviceImage<float> warped;       ///< The neighbour's, seen through the mesh.
    DeviceImage<float> correlation;  ///< The ZNCC of the window around each pixel, from -1 to 1.
};

[[nodiscard]] PairImages comparePair(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces,
                                     const RefinePhoto& photo, const RefinePhoto& neighbour);

}  // namespace maquette::refine
