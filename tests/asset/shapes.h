#pragma once

#include "core/base/color.h"
#include "core/base/image.h"
#include "core/base/textured_mesh.h"
#include "core/mend/select.h"
#include "tests/texture/meshes.h"

namespace maquette::test {

inline void addNormals(Geometry& mesh) {
    mesh.normals.assign(mesh.positions.size(), {});
    for (const Vec3i face : mesh.faces)
        for (int k = 0; k < 3; ++k) mesh.normals[face[k]] += mend::areaVectorOf(mesh.positions, face);
    for (Vec3f& normal : mesh.normals) normal = normalized(normal);
}

/// Smooth, and different everywhere within 1.5 of the origin.
inline Vec3f paintAt(Vec3f point) {
    return Vec3f{128, 128, 128} + point * 80;
}

/// Gives the mesh that paint, on a page that shows it from above. It must lie within 1 of the z axis.
inline Image<Rgba8> paintFromAbove(TexturedMesh& mesh, int side) {
    for (const Vec3i face : mesh.geometry.faces) {
        FaceTexture& texture = mesh.faces.emplace_back();
        for (int k = 0; k < 3; ++k) {
            const Vec3f p = mesh.geometry.positions[face[k]];
            texture.uvs[k] = Vec2f{p.x + 1, p.y + 1} / 2;
        }
    }
    Image<Rgba8> page(side, side);
    const auto at = [side](int pixel) { return float(2 * pixel + 1) / float(side) - 1; };
    for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) page(x, y) = toBytes(paintAt({at(x), at(y), 0}));
    return page;
}

}  // namespace maquette::test
