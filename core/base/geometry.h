#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/image_view.h"
#include "core/base/vec.h"

namespace maquette {

/// A mesh in host memory or, with no faces, a cloud. Normals and colours are empty or one for each vertex.
struct Geometry {
    Vec3d origin;  ///< Add it to a position to get the coordinates that files hold.
    std::vector<Vec3f> positions;
    std::vector<Vec3f> normals;
    std::vector<Rgba8> colors;
    std::vector<Vec3i> faces;       ///< Anticlockwise, seen from outside.
    std::vector<float> deviations;  ///< Empty, or as in `DeviceMesh`.
};

/// Measured points of a surface, in a back end's memory. All arrays have the same length.
struct DeviceCloud {
    Buffer<Vec3f> positions;
    Buffer<Vec3f> normals;  ///< Of unit length to within 1 %, facing the sensor.
    Buffer<Rgba8> colors;
    Buffer<float> footprints;  ///< The size of one pixel at the point, in scene units.
    Buffer<float> weights;     ///< Roughly, the number of measurements that agree on it.
    Buffer<float> deviations;  ///< Along the normal, in scene units. Empty if the points do not tell.
};

/// A mesh in a back end's memory, with a normal and a colour for each vertex.
struct DeviceMesh {
    Buffer<Vec3f> positions;
    Buffer<Vec3f> normals;
    Buffer<Rgba8> colors;
    Buffer<Vec3i> faces;  ///< Anticlockwise, seen from outside.
    /// Empty, or for each vertex along its normal, in scene units. It is negative where the surface was
    /// filled in.
    Buffer<float> deviations;
};

[[nodiscard]] inline Geometry download(const DeviceCloud& cloud) {
    return {{}, cloud.positions.download(), cloud.normals.download(), cloud.colors.download(),
            {}, cloud.deviations.download()};
}

[[nodiscard]] inline Geometry download(const DeviceMesh& mesh) {
    return {{},
            mesh.positions.download(),
            mesh.normals.download(),
            mesh.colors.download(),
            mesh.faces.download(),
            mesh.deviations.download()};
}

}  // namespace maquette
