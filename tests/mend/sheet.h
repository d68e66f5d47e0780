#pragma once

#include <functional>

#include "core/base/geometry.h"

namespace maquette::test {

/// Adds a square from (0, 0) to (1, 1) that faces up, with `cells` times `cells` times 2 faces, as a piece of
/// its own. Its red is 255 times x.
inline void addSheet(Geometry& mesh, int cells, const std::function<float(float x, float y)>& height) {
    const int first = int(mesh.positions.size());
    for (int row = 0; row <= cells; ++row)
        for (int column = 0; column <= cells; ++column) {
            const float x = float(column) / float(cells), y = float(row) / float(cells);
            const int at = first + row * (cells + 1) + column, above = at + cells + 1;
            mesh.positions.push_back({x, y, height(x, y)});
            mesh.normals.push_back({0, 0, 1});
            mesh.colors.push_back({std::uint8_t(255 * x), 0, 0, 255});
            if (row < cells && column < cells)
                mesh.faces.insert(mesh.faces.end(), {{at, at + 1, above + 1}, {at, above + 1, above}});
        }
}

/// The numbers of a view down from (0.5, 0.5, 2), with these after them. It shows z = 0 from -0.5 to 0.5.
inline std::vector<double> fromAbove(bool isParallel, std::vector<double> more) {
    more.insert(more.begin(), {1, 0, 0, -0.5, 0, -1, 0, 0.5, 0, 0, isParallel ? 0 : -0.5, 1});
    return more;
}

}  // namespace maquette::test
