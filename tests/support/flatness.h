#pragma once

#include "core/base/geometry.h"
#include "core/raster/raster.h"

namespace maquette::test {

struct Flatness {
    double covered = 0;
    double degrees = 0;  ///< The mean angle of the faces from their mean normal.
    double depth = 0;    ///< The mean.
};

/// Of what a camera sees of the mesh between two corners of its picture.
inline Flatness flatnessOf(Backend& backend, const Geometry& mesh, const Pinhole& camera,
                           const Rigid3f& cameraFromWorld, Vec2i low, Vec2i high) {
    const MeshImage image = rasterise(backend, Buffer<Vec3f>(backend, mesh.positions),
                                      Buffer<Vec3i>(backend, mesh.faces), camera, cameraFromWorld);
    const Image<int> faces = image.faces.download();
    const Image<float> depths = image.depth.depth.download();
    std::vector<Vec3d> normals;
    Vec3d sum;
    Flatness result;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            if (faces(x, y) < 0) continue;
            const Vec3i face = mesh.faces[faces(x, y)];
            const Vec3f a = mesh.positions[face.x];
            sum += normals.emplace_back(
                normalized(cross(mesh.positions[face.y] - a, mesh.positions[face.z] - a).as<double>()));
            result.depth += depths(x, y);
        }
    }
    for (const Vec3d normal : normals)
        result.degrees += degrees(std::acos(minOf(dot(normal, normalized(sum)), 1.0)));
    const double count = maxOf(double(normals.size()), 1.0);
    return {double(normals.size()) / ((high.x - low.x) * (high.y - low.y)), result.degrees / count,
            result.depth / count};
}

}  // namespace maquette::test
