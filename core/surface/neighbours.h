#pragma once

#include "core/surface/topology.h"

// What kernels that change a mesh ask about the faces around a vertex.
namespace maquette::surface {

/// Takes the place of a face that is to be removed.
MAQUETTE_HD Vec3i noFace() {
    return {-1, -1, -1};
}

/// The wedge whose first edge leads to `vertex`, or null.
MAQUETTE_HD const Wedge* wedgeTo(Fan fan, int vertex) {
    for (const Wedge& wedge : fan)
        if (wedge.next == vertex) return &wedge;
    return nullptr;
}

/// The wedge whose last edge comes from `vertex`, or null.
MAQUETTE_HD const Wedge* wedgeFrom(Fan fan, int vertex) {
    for (const Wedge& wedge : fan)
        if (wedge.previous == vertex) return &wedge;
    return nullptr;
}

MAQUETTE_HD bool hasNeighbour(Fan fan, int vertex) {
    for (const Wedge& wedge : fan)
        if (wedge.next == vertex || wedge.previous == vertex) return true;
    return false;
}

/// Requires a manifold vertex.
MAQUETTE_HD bool isOnBorder(Fan fan) {
    int balance = 0;
    for (const Wedge& wedge : fan) balance ^= wedge.next ^ wedge.previous;
    return balance != 0;
}

}  // namespace maquette::surface
