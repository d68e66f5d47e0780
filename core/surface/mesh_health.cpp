#include "core/surface/mesh_health.h"

#include <algorithm>

#include "core/base/partition.h"

namespace maquette {
namespace {

/// Corners are numbered `3 * face + k`.
int nextCorner(int corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

int vertexAt(const Geometry& mesh, int corner) {
    return mesh.faces[corner / 3][corner % 3];
}

/// Counts the edges by kind, and returns the corners joined into fans.
Partition inspectEdges(const Geometry& mesh, MeshHealth& health) {
    std::vector<std::pair<std::uint64_t, int>> edges;
    for (int corner = 0; corner < 3 * int(mesh.faces.size()); ++corner) {
        const int from = vertexAt(mesh, corner), to = vertexAt(mesh, nextCorner(corner));
        edges.emplace_back(std::uint64_t(std::min(from, to)) << 32 | std::max(from, to), corner);
    }
    std::sort(edges.begin(), edges.end());
    Partition fans(edges.size());
    for (std::size_t first = 0, last = 0; first < edges.size(); first = last) {
        while (last < edges.size() && edges[last].first == edges[first].first) ++last;
        const int a = edges[first].second, b = edges[last - 1].second;
        if (a == b) {
            ++health.borderEdges;
        } else if (last - first > 2 || vertexAt(mesh, a) == vertexAt(mesh, b)) {
            ++health.nonManifoldEdges;
        } else {
            fans.join(a, nextCorner(b));
            fans.join(b, nextCorner(a));
        }
    }
    return fans;
}

}  // namespace

MeshHealth meshHealth(const Geometry& mesh) {
    MeshHealth health;
    Partition pieces(mesh.positions.size());
    for (const Vec3i face : mesh.faces) {
        const Vec3d a = mesh.positions[face.x].as<double>();
        const Vec3d normal =
            cross(mesh.positions[face.y].as<double>() - a, mesh.positions[face.z].as<double>() - a);
        health.degenerateFaces += norm(normal) > 0 && std::isfinite(norm(normal)) ? 0 : 1;
        health.area += norm(normal) / 2;
        health.volume += dot(a, normal) / 6;
        pieces.join(face.x, face.y);
        pieces.join(face.x, face.z);
    }
    Partition fans = inspectEdges(mesh, health);
    std::vector<int> fanCounts(mesh.positions.size());
    for (int corner = 0; corner < 3 * int(mesh.faces.size()); ++corner)
        fanCounts[vertexAt(mesh, corner)] += fans.rootOf(corner) == corner ? 1 : 0;
    for (int vertex = 0; vertex < int(fanCounts.size()); ++vertex) {
        health.unusedVertices += fanCounts[vertex] == 0 ? 1 : 0;
        health.nonManifoldVertices += fanCounts[vertex] > 1 ? 1 : 0;
        health.pieces += fanCounts[vertex] > 0 && pieces.rootOf(vertex) == vertex ? 1 : 0;
    }
    return health;
}

}  // namespace maquette
