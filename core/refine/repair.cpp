#include "core/refine/repair.h"

#include "core/base/launch.h"

namespace maquette::refine {
namespace {

void partPinches(WorkMesh& mesh) {
    Backend& backend = mesh.backend();
    while (true) {
        const int vertices = mesh.vertexCount();
        const Fans fans = mesh.view().fans;
        Slots slots(backend, vertices);
        forEach(backend, vertices, CountPinches{fans, slots});
        const int pinches = slots.settle();
        if (pinches == 0) return;
        mesh.grow(pinches, 0);
        forEach(
            backend, vertices,
            PartPinches{fans, slots, mesh.faces.clone(), vertices, mesh.positions, mesh.traits, mesh.faces});
        mesh.relink();
    }
}

}  // namespace

void makeManifold(WorkMesh& mesh) {
    Backend& backend = mesh.backend();
    Counter repeated(backend);
    forEach(backend, mesh.faces.count(), DropEmptyFaces{mesh.positions, mesh.faces});
    mesh.compact();
    forEach(backend, mesh.vertexCount(), DropRepeatedEdges{mesh.view().fans, mesh.faces, repeated});
    if (repeated.read() > 0) mesh.compact();
    partPinches(mesh);
}

void dropFolds(WorkMesh& mesh) {
    Counter folded(mesh.backend());
    forEach(mesh.backend(), mesh.vertexCount(), DropFoldedFaces{mesh.view(), mesh.faces, folded});
    if (folded.read() == 0) return;
    mesh.compact();
    partPinches(mesh);
}

void dropScraps(WorkMesh& mesh) {
    Backend& backend = mesh.backend();
    Buffer<int> parents = mesh.pieces(), sizes(backend, mesh.positions.size()),
                largest(backend, mesh.pieceNames());
    sizes.fillBytes(0);
    largest.fillBytes(0);
    forEach(backend, mesh.faces.count(), SizePieces{mesh.faces, {parents}, sizes});
    forEach(backend, mesh.vertexCount(), FindLargestParts{mesh.traits, sizes, largest});
    forEach(backend, mesh.faces.count(), DropScraps{mesh.traits, {parents}, sizes, largest, mesh.faces});
    mesh.compact();
}

void closeHoles(WorkMesh& mesh, int maxEdges) {
    Backend& backend = mesh.backend();
    const int vertices = mesh.vertexCount(), faces = mesh.faces.count();
    Slots vertexSlots(backend, vertices), faceSlots(backend, vertices);
    forEach(backend, vertices, CountHoles{mesh.view(), maxEdges, vertexSlots, faceSlots});
    const int holes = vertexSlots.settle();
    if (holes == 0) return;
    mesh.grow(holes, faceSlots.settle());
    forEach(backend, vertices,
            FillHoles{mesh.view().fans, vertexSlots, faceSlots, vertices, faces, mesh.positions, mesh.traits,
                      mesh.faces});
    mesh.relink();
}

}  // namespace maquette::refine
