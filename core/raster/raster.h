#pragma once

#include "core/base/depth_map.h"
#include "core/base/wide.h"

// Draws a triangle mesh as a pinhole camera sees it, with one sample at the centre of each pixel. Faces that
// share an edge leave no gap, and of two at the same depth the lower index wins, so the same mesh always
// gives the same bytes.
namespace maquette {

/// The nearest face at each pixel. Faces that turn their back are drawn too, since they hide what is behind.
struct MeshImage {
    DepthMap depth;          ///< 0 where there is no face.
    DeviceImage<int> faces;  ///< -1 where there is none.
};

/// Faces may reach behind the camera. Those with a vertex that is not finite are left out. It does not wait
/// for the device.
[[nodiscard]] MeshImage rasterise(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces,
                                  const Pinhole& camera, const Rigid3f& cameraFromWorld);

/// The weights of the three vertices of each pixel's face, correct in perspective; zero where there is none.
[[nodiscard]] DeviceImage<Vec3f> barycentricMap(Backend& backend, Span<const Vec3f> positions,
                                                Span<const Vec3i> faces, const MeshImage& image);

/// The weights of `a`, `b` and `c` at the place where the line through `point` along `direction` meets their
/// plane. They add up to 1. A `point` near the face keeps them exact.
template <class Real>
MAQUETTE_HD Vec3<Real> barycentricAlong(Vec3<Real> a, Vec3<Real> b, Vec3<Real> c, Vec3<Real> point,
                                        Vec3<Real> direction) {
    const Vec3<Real> ab = b - a, ac = c - a, across = cross(direction, point - a);
    const Real whole = dot(direction, cross(ab, ac));
    const Real second = where(whole == 0, 0.0f, dot(across, ac) / whole),
               third = where(whole == 0, 0.0f, -dot(across, ab) / whole);
    return {1 - second - third, second, third};
}

}  // namespace maquette
