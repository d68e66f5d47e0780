#pragma once

#include "core/base/image.h"
#include "core/base/lens_forms.h"
#include "core/synthetic/scene.h"

namespace maquette::synthetic {

struct Camera {
    Lensd lens;  ///< If it travels, its nearness must be zero.
    Rigid3d cameraFromWorld;

    [[nodiscard]] Pinhole pinhole() const { return pinholeOf(lens); }
};

/// Depth and normals are exact at the pixels' centres, and zero on the backdrop.
struct Rendering {
    Image<Rgba8> color;    ///< Anti-aliased.
    Image<float> depth;    ///< The z in the camera's frame.
    Image<Vec3f> normals;  ///< In the world's frame.
};

/// The camera must be outside every solid. Runs on all the host's threads.
[[nodiscard]] Rendering render(const Scene& scene, const Camera& camera);
/// Several times faster, since it leaves the colour empty.
[[nodiscard]] Rendering renderGeometry(const Scene& scene, const Camera& camera);

/// The pose of an upright camera. It must not look straight up or down.
[[nodiscard]] Rigid3d lookAt(Vec3d eye, Vec3d target);
/// A lens with its principal point in the centre; `k1` is its radial distortion.
[[nodiscard]] Lensd centredLens(int width, int height, double focalPx, double k1 = 0);

}  // namespace maquette::synthetic
