#include "core/mend/parts.h"

#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/mend/screen.h"

namespace maquette::mend {

double areaOf(const Geometry& mesh) {
    double area = 0;
    for (const Vec3i face : mesh.faces) area += norm(areaVectorOf(mesh.positions, face)) / 2;
    return area;
}

std::vector<int> piecesOf(std::size_t vertexCount, const std::vector<Vec3i>& faces) {
    std::vector<int> parents(vertexCount), pieces(vertexCount);
    std::iota(parents.begin(), parents.end(), 0);
    const DisjointSets sets{{parents.data(), parents.size()}};
    forAll(faces.size(), [&](std::size_t i) {
        sets.join(faces[i].x, faces[i].y);
        sets.join(faces[i].x, faces[i].z);
    });
    forAll(vertexCount, [&](std::size_t i) { pieces[i] = sets.rootOf(int(i)); });
    return pieces;
}

Geometry partOf(const Geometry& whole, std::span<const int> faces, std::vector<int>& vertices) {
    Geometry part{.origin = whole.origin};
    std::vector<int> newIndices(whole.positions.size(), -1);
    vertices.clear();
    for (const int face : faces) {
        Vec3i& corners = part.faces.emplace_back();
        for (int k = 0; k < 3; ++k) {
            int& index = newIndices[whole.faces[face][k]];
            if (index < 0) {
                index = int(vertices.size());
                vertices.push_back(whole.faces[face][k]);
            }
            corners[k] = index;
        }
    }
    const auto gather = [&](const auto& all, auto& some) {
        if (all.empty()) return;
        for (const int vertex : vertices) some.push_back(all[vertex]);
    };
    gather(whole.positions, part.positions);
    gather(whole.normals, part.normals);
    gather(whole.colors, part.colors);
    gather(whole.deviations, part.deviations);
    return part;
}

}  // namespace maquette::mend
