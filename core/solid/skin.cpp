#include "core/solid/skin.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/mend/parts.h"
#include "core/solid/skin_kernels.h"
#include "core/surface/packing.h"

namespace maquette::solid {

Skin skinOf(Backend& backend, const Winding& winding, const FieldLevel& level, const Coat& coat) {
    const Lattice& lattice = level.lattice;
    const Lattice words{.size = {ceilDiv(lattice.size.x, kWordBits), lattice.size.y, lattice.size.z}};
    Buffer<std::uint32_t> bits(backend, words.count());
    forEach(backend, words.count(), PackInsides{lattice, words, level.values, bits});
    const Insides insides{words, bits};
    const Buffer<surface::CubeCase> cases(backend, surface::deriveCubeCases());
    surface::Slots firstVertices(backend, words.count()), firstFaces(backend, words.count());
    forEach(backend, words.count(), CountSkin{insides, cases, firstVertices, firstFaces});

    const int count = firstVertices.settle();
    Buffer<CrossedEdge> edges(backend, count);
    DeviceMesh mesh{.positions = Buffer<Vec3f>(backend, count),
                    .colors = Buffer<Rgba8>(backend, count),
                    .faces = Buffer<Vec3i>(backend, firstFaces.settle()),
                    .deviations = Buffer<float>(backend, count)};
    Buffer<Source> sources(backend, count);
    forEach(backend, words.count(), ListSkin{insides, cases, firstVertices, firstFaces, edges, mesh.faces});
    forEach(backend, count,
            PlaceSkinVertices{winding, lattice, level.values, edges, coat, mesh.positions, mesh.colors,
                              mesh.deviations, sources});
    return {download(mesh), sources.download()};
}

double keepLargestPiece(Skin& skin) {
    Geometry& shape = skin.shape;
    if (shape.faces.empty()) return 0;
    const std::vector<int> pieces = mend::piecesOf(shape.positions.size(), shape.faces);
    std::vector<double> volumes(shape.positions.size());
    shape.normals.assign(shape.positions.size(), {});
    for (const Vec3i face : shape.faces) {
        const int root = pieces[face.x];
        const Vec3f normal = mend::areaVectorOf(shape.positions, face);
        volumes[root] += dot(shape.positions[face.x] - shape.positions[root], normal) / 6.0;
        for (int k = 0; k < 3; ++k) shape.normals[face[k]] += normal;
    }
    const int largest = int(std::ranges::max_element(volumes) - volumes.begin());

    std::vector<int> numbers(shape.positions.size(), -1);
    int kept = 0;
    for (int vertex = 0; vertex < int(numbers.size()); ++vertex) {
        if (pieces[vertex] != largest) continue;
        shape.positions[kept] = shape.positions[vertex];
        shape.normals[kept] = normalized(shape.normals[vertex]);
        shape.colors[kept] = shape.colors[vertex];
        shape.deviations[kept] = shape.deviations[vertex];
        skin.sources[kept] = skin.sources[vertex];
        numbers[vertex] = kept++;
    }
    [kept](auto&... values) { (values.resize(kept), ...); }(shape.positions, shape.normals, shape.colors,
                                                            shape.deviations, skin.sources);
    for (Vec3i& face : shape.faces) face = {numbers[face.x], numbers[face.y], numbers[face.z]};
    std::erase_if(shape.faces, [](Vec3i face) { return face.x < 0; });
    return volumes[largest];
}

}  // namespace maquette::solid
