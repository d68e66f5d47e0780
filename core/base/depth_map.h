#pragma once

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// A depth map as kernels see it.
struct DepthView {
    Pinhole camera;
    Rigid3f cameraFromWorld;
    ImageView<const float> depth;
};

/// What one camera measured: the z of each pixel in the camera's frame, or 0 where it is not known.
struct DepthMap {
    Pinhole camera;
    Rigid3f cameraFromWorld;
    DeviceImage<float> depth;

    [[nodiscard]] DepthView view() const { return {camera, cameraFromWorld, depth.view()}; }
};

}  // namespace maquette
