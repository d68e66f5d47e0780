#pragma once

#include <functional>

#include "core/base/geometry.h"

namespace maquette::test {

/// Adds a sheet of `cells` by `cells` squares. `place` takes x and y from -1 to 1.
inline void addSheet(Geometry& mesh, int cells, const std::function<Vec3f(float x, float y)>& place) {
    const int first = int(mesh.positions.size()), side = cells + 1;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            mesh.positions.push_back(
                place(2 * float(column) / float(cells) - 1, 2 * float(row) / float(cells) - 1));
            const int corner = first + row * side + column;
            if (row == cells || column == cells) continue;
            mesh.faces.push_back({corner, corner + 1, corner + side + 1});
            mesh.faces.push_back({corner, corner + side + 1, corner + side});
        }
    }
}

/// Closed, around the z axis, with radii of 1 and 0.4.
inline Geometry torus(int cells) {
    Geometry mesh;
    const auto index = [&](int i, int j) { return i % cells * cells + j % cells; };
    for (int i = 0; i < cells; ++i) {
        for (int j = 0; j < cells; ++j) {
            const float around = float(2 * kPi * i / cells), across = float(2 * kPi * j / cells);
            const float radius = 1 + 0.4f * std::cos(across);
            mesh.positions.push_back(
                {radius * std::cos(around), radius * std::sin(around), 0.4f * std::sin(across)});
            mesh.faces.push_back({index(i, j), index(i + 1, j), index(i + 1, j + 1)});
            mesh.faces.push_back({index(i, j), index(i + 1, j + 1), index(i, j + 1)});
        }
    }
    return mesh;
}

inline DeviceMesh uploaded(Backend& backend, const Geometry& mesh) {
    return {
        {backend, mesh.positions}, {backend, mesh.normals}, {backend, mesh.colors}, {backend, mesh.faces}};
}

inline Vec3f centreOf(const Geometry& mesh, std::size_t face) {
    const Vec3i corners = mesh.faces[face];
    return (mesh.positions[corners.x] + mesh.positions[corners.y] + mesh.positions[corners.z]) / 3;
}

}  // namespace maquette::test
