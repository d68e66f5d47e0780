#pragma once

#include <functional>

#include "core/base/geometry.h"

namespace maquette::test {

/// Adds the surface `place(u, v)`, for both from 0 to 1, which faces along u × v. It joins up round u.
inline void addTube(Geometry& mesh, int around, int along,
                    const std::function<Vec3d(double, double)>& place) {
    const int first = int(mesh.positions.size());
    for (int row = 0; row <= along; ++row)
        for (int column = 0; column < around; ++column)
            mesh.positions.push_back(place(double(column) / around, double(row) / along).as<float>());
    for (int row = 0; row < along; ++row)
        for (int column = 0; column < around; ++column) {
            const int a = first + row * around + column, b = first + row * around + (column + 1) % around;
            mesh.faces.insert(mesh.faces.end(), {{a, b, b + around}, {a, b + around, a + around}});
        }
}

/// Adds the part of a ball that lies above `from` radii over its centre. The faces at its poles have no area.
inline void addBall(Geometry& mesh, Vec3d centre, double radius, double from = -1, int around = 120) {
    addTube(mesh, around, around / 2, [&](double u, double v) {
        const double rise = std::lerp(std::asin(from), kPi / 2, v), turn = 2 * kPi * u;
        return centre +
               Vec3d{std::cos(rise) * std::cos(turn), std::cos(rise) * std::sin(turn), std::sin(rise)} *
                   radius;
    });
}

/// A closed shape of about unit radius, with no symmetry.
inline Geometry pebble(int around) {
    Geometry mesh;
    addBall(mesh, {}, 1, -1, around);
    for (Vec3f& p : mesh.positions)
        p = Vec3f{1.2f * p.x, p.y, 0.8f * p.z} *
            (1 + 0.15f * std::sin(4 * p.x + 1) * std::sin(3 * p.y + 2) + 0.1f * std::sin(5 * p.z + 3 * p.x));
    return mesh;
}

}  // namespace maquette::test
