#include "core/surface/fairing.h"

#include "core/base/launch.h"
#include "core/surface/packed.h"

namespace maquette::surface {
namespace {

/// Triangles grow towards the middle of a gap, so even a wide one is only some tens of edges across.
constexpr int kSweeps = 80;
constexpr int kColorSweeps = 30;
constexpr int kEveningPasses = 3;

void diffuse(Backend& backend, Fans fans, Span<const int> loose, Buffer<Vec3f>& values, int sweeps) {
    Buffer<Vec3f> older = values.clone();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        forEach(backend, loose.count(), Diffuse{fans, loose, values, older});
        std::swap(values, older);
    }
}

}  // namespace

void fairGaps(Backend& backend, TrimmedMesh& mesh, Fans fans) {
    const int vertices = mesh.positions.count();
    Buffer<Vec3f> normals(backend, vertices), colors(backend, vertices);
    Slots slots(backend, vertices);
    forEach(backend, vertices, StartFairing{mesh.evidence, normals, colors, slots});
    slots.settle();
    const Buffer<int> loose = packed(singletonSets(backend, vertices), slots);
    diffuse(backend, fans, loose, normals, kSweeps);
    diffuse(backend, fans, loose, colors, kColorSweeps);
    forEach(backend, loose.count(), AdoptDiffused{loose, colors, normals, mesh.evidence});
    Buffer<Vec3f> older = mesh.positions.clone();
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
        forEach(backend, loose.count(), FollowNormals{fans, loose, normals, mesh.positions, older});
        std::swap(mesh.positions, older);
    }
}

void polish(Backend& backend, Buffer<Vec3f>& positions, Fans fans, int smoothing) {
    Buffer<Vec3f> normals(backend, positions.size()), results(backend, positions.size());
    for (int pass = 0; pass < maxOf(smoothing, kEveningPasses); ++pass) {
        constexpr float kShare = 0.7f;  // Only a part of the way, since the neighbours move too.
        const float along = pass < kEveningPasses ? kShare : 0, across = pass < smoothing ? kShare : 0;
        forEach(backend, positions.count(), VertexNormals{fans, positions, normals});
        forEach(backend, positions.count(), PolishVertices{fans, positions, normals, along, across, results});
        std::swap(positions, results);
    }
}

}  // namespace maquette::surface
