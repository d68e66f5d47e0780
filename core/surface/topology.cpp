#include "core/surface/topology.h"

#include "core/base/launch.h"

namespace maquette::surface {

Adjacency::Adjacency(Backend& backend, int vertexCount, Span<const Vec3i> faces)
    : starts_(backend, vertexCount), wedges_(backend, 3 * faces.size) {
    Buffer<Vec3i> ranks(backend, faces.size);
    forEach(backend, faces.count(), CountWedges{faces, starts_, ranks});
    backend.exclusiveScan(starts_);
    forEach(backend, faces.count(), PlaceWedges{faces, ranks, starts_, wedges_});
    forEach(backend, vertexCount, SortWedges{starts_, wedges_});
}

Buffer<int> singletonSets(Backend& backend, int vertexCount) {
    Buffer<int> parents(backend, vertexCount);
    forEach(backend, vertexCount, NumberElements{parents});
    return parents;
}

}  // namespace maquette::surface
