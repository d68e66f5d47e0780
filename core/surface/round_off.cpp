#include "core/surface/round_off.h"

#include "core/base/launch.h"

namespace maquette {

void roundOff(Backend& backend, DeviceMesh& mesh) {
    forEach(backend, mesh.normals.count(), surface::RoundVertices{mesh.normals, mesh.deviations});
}

void roundOffPositions(Backend& backend, DeviceMesh& mesh) {
    const surface::Adjacency fans(backend, mesh.positions.count(), mesh.faces);
    Buffer<Vec3f> rounded(backend, mesh.positions.size());
    forEach(backend, rounded.count(), surface::RoundPositions{fans, mesh.positions, rounded});
    mesh.positions = std::move(rounded);
}

}  // namespace maquette
