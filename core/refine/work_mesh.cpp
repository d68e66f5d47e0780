#include "core/refine/work_mesh.h"

#include "core/base/launch.h"
#include "core/surface/packed.h"

namespace maquette::refine {
namespace {

template <class T>
void extend(Backend& backend, Buffer<T>& values, int more) {
    if (more == 0) return;
    Buffer<T> longer(backend, values.size() + more);
    backend.copy(longer.span().data, values.span().data, values.bytes());
    values = std::move(longer);
}

}  // namespace

WorkMesh::WorkMesh(Backend& backend, const DeviceMesh& mesh)
    : positions(mesh.positions.clone()),
      traits(backend, mesh.positions.size()),
      faces(mesh.faces.clone()),
      backend_(backend),
      adjacency_(backend, vertexCount(), faces),
      hasDeviations_(!mesh.deviations.empty()),
      pieceNames_(positions.size()) {
    Buffer<int> parents = pieces();
    forEach(backend, vertexCount(), StartTraits{mesh.colors, mesh.deviations, {parents}, traits});
}

WorkMesh::WorkMesh(const WorkMesh& source, Buffer<Vec3f> ownPositions, Buffer<Trait> ownTraits,
                   Buffer<Vec3i> ownFaces)
    : positions(std::move(ownPositions)),
      traits(std::move(ownTraits)),
      faces(std::move(ownFaces)),
      backend_(source.backend_),
      adjacency_(backend_, vertexCount(), faces),
      hasDeviations_(source.hasDeviations_),
      pieceNames_(source.pieceNames_) {}

Buffer<int> WorkMesh::pieces() const {
    Buffer<int> parents = surface::singletonSets(backend_, vertexCount());
    forEach(backend_, faces.count(), JoinCorners{faces, {parents}});
    return parents;
}

void WorkMesh::compact() {
    Slots faceSlots(backend_, faces.count()), vertexSlots(backend_, vertexCount());
    forEach(backend_, faces.count(), MarkKept{faces, faceSlots, vertexSlots});
    faceSlots.settle();
    vertexSlots.settle();
    faces = packedFaces(faces, faceSlots, vertexSlots);
    positions = packed(positions, vertexSlots);
    traits = packed(traits, vertexSlots);
    relink();
}

void WorkMesh::grow(int moreVertices, int moreFaces) {
    extend(backend_, positions, moreVertices);
    extend(backend_, traits, moreVertices);
    extend(backend_, faces, moreFaces);
}

Buffer<Vec3f> WorkMesh::vertexNormals() const {
    Buffer<Vec3f> normals(backend_, positions.size());
    forEach(backend_, vertexCount(), surface::VertexNormals{adjacency_, positions, normals});
    return normals;
}

DeviceMesh WorkMesh::toMesh() const {
    DeviceMesh mesh{positions.clone(), vertexNormals(), {backend_, positions.size()}, faces.clone()};
    if (hasDeviations_) mesh.deviations = {backend_, positions.size()};
    forEach(backend_, vertexCount(), ListTraits{traits, mesh.colors, mesh.deviations});
    return mesh;
}

}  // namespace maquette::refine
