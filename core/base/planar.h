#pragma once

#include "core/base/vec.h"

namespace maquette {

/// The area of their parallelogram; positive if the turn from `a` to `b` is that from x to y.
template <class T>
MAQUETTE_HD T planarCross(Vec2<T> a, Vec2<T> b) {
    return a.x * b.y - a.y * b.x;
}

/// Twice the triangle's area, with that sign.
template <class T>
MAQUETTE_HD T planarTurn(Vec2<T> a, Vec2<T> b, Vec2<T> c) {
    return planarCross(b - a, c - a);
}

}  // namespace maquette
