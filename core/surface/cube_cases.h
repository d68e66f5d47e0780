#pragma once

#include <cstdint>
#include <vector>

namespace maquette::surface {

/// The triangles that part a cube's inside corners from the others, anticlockwise from outside.
/// An edge is named `8 * axis + corner`, by its lower corner; corners are numbered with x fastest.
struct CubeCase {
    std::uint8_t triangleCount = 0;
    std::uint8_t edges[5][3] = {};
};

/// One for each set of inside corners. Inside corners that face each other across a side are joined, which
/// keeps thin parts whole, and two cubes always agree on the side that they share.
[[nodiscard]] std::vector<CubeCase> deriveCubeCases();

}  // namespace maquette::surface
