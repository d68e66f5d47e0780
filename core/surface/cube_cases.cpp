#include "core/surface/cube_cases.h"

#include <array>
#include <utility>

#include "core/base/error.h"
#include "core/surface/grid.h"

namespace maquette::surface {
namespace {

using Successors = std::array<int, 24>;

int edgeBetween(int corner, int other) {
    return 8 * lowestBit(corner ^ other) + (corner & other);
}

/// The outline of the surface on the cube's sides: for each crossed edge the next one, and otherwise -1.
Successors traceOutline(int inside) {
    Successors next;
    next.fill(-1);
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2, base = (side % 2) << axis;
        int u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
        if (base == 0) std::swap(u, v);
        const std::array ring{base, base + u, base + u + v,
                              base + v};  // Anticlockwise from outside the cube.
        const auto isInside = [&](int k) { return (inside >> ring[k % 4] & 1) != 0; };
        for (int leave = 0; leave < 4; ++leave) {
            if (!isInside(leave) || isInside(leave + 1)) continue;
            int back = leave + 1;
            while (!isInside(back + 1)) ++back;
            next[edgeBetween(ring[back % 4], ring[(back + 1) % 4])] =
                edgeBetween(ring[leave], ring[(leave + 1) % 4]);
        }
    }
    return next;
}

/// A diagonal that lies in a side of the cube could coincide with one of the next cube's, so it costs most.
int diagonalCost(int edge, int other) {
    const auto doubledMiddle = [](int e) { return octantAt(e % 8) * 2 + octantAt(1 << e / 8); };
    const Vec3i a = doubledMiddle(edge), b = doubledMiddle(other);
    for (int axis = 0; axis < 3; ++axis)
        if (a[axis] == b[axis] && a[axis] != 1) return 1000;
    return squaredNorm(a - b);
}

struct Triangulation {
    int cost = 0;
    std::vector<Vec3i> triangles;
};

/// The cheapest one of the polygon from `loop[first]` to `loop[last]`.
Triangulation triangulate(const std::vector<int>& loop, int first, int last) {
    Triangulation best;
    for (int apex = first + 1; apex < last; ++apex) {
        Triangulation left = triangulate(loop, first, apex);
        const Triangulation right = triangulate(loop, apex, last);
        left.cost += right.cost + diagonalCost(loop[first], loop[last]);
        left.triangles.insert(left.triangles.end(), right.triangles.begin(), right.triangles.end());
        left.triangles.push_back({loop[first], loop[apex], loop[last]});
        if (best.triangles.empty() || left.cost < best.cost) best = std::move(left);
    }
    return best;
}

}  // namespace

std::vector<CubeCase> deriveCubeCases() {
    std::vector<CubeCase> cases(256);
    for (int inside = 0; inside < 256; ++inside) {
        Successors next = traceOutline(inside);
        CubeCase& result = cases[inside];
        for (int start = 0; start < int(next.size()); ++start) {
            std::vector<int> loop;
            for (int edge = start; next[edge] >= 0; edge = std::exchange(next[edge], -1))
                loop.push_back(edge);
            for (const Vec3i triangle : triangulate(loop, 0, int(loop.size()) - 1).triangles) {
                require(result.triangleCount < std::size(result.edges),
                        "a cube holds five triangles at most");
                for (int k = 0; k < 3; ++k) result.edges[result.triangleCount][k] = std::uint8_t(triangle[k]);
                ++result.triangleCount;
            }
        }
    }
    return cases;
}

}  // namespace maquette::surface
