#include "core/base/textured_mesh.h"

#include "core/base/parallel.h"

namespace maquette {
namespace {

PageMesh pageMesh(const TexturedMesh& mesh, int page) {
    const Geometry& whole = mesh.geometry;
    PageMesh part;
    // The copies of a vertex form a list, newest first.
    std::vector<int> newestCopy(whole.positions.size(), -1), olderCopy;
    const auto copyOf = [&](int vertex, Vec2f uv, int face) {
        for (int copy = newestCopy[vertex]; copy >= 0; copy = olderCopy[copy])
            if (part.uvs[copy] == uv) return copy;
        olderCopy.push_back(std::exchange(newestCopy[vertex], int(part.uvs.size())));
        part.positions.push_back(whole.positions[vertex]);
        part.normals.push_back(whole.normals[vertex]);
        part.uvs.push_back(uv);
        part.sourceVertices.push_back(vertex);
        part.sourceFaces.push_back(face);
        return newestCopy[vertex];
    };
    for (int face = 0; face < int(mesh.faces.size()); ++face) {
        if (mesh.faces[face].page != page) continue;
        Vec3i corners;
        for (int k = 0; k < 3; ++k) corners[k] = copyOf(whole.faces[face][k], mesh.faces[face].uvs[k], face);
        part.faces.push_back(corners);
    }
    return part;
}

}  // namespace

std::vector<PageMesh> splitByPage(const TexturedMesh& mesh) {
    std::vector<PageMesh> parts(mesh.pages.size());
    parallelFor(parts.size(), [&](std::size_t page) { parts[page] = pageMesh(mesh, int(page)); });
    return parts;
}

}  // namespace maquette
