#pragma once

#include "core/surface/neighbours.h"

// Which of its edges a vertex would collapse.
namespace maquette::surface {

struct Collapse {
    int partner = -1;  ///< -1 for none.
    float cost = 0;
    Vec3f shift;  ///< From the vertex to where the two meet.
};

/// Whether the topology stays: the only neighbours that the two share must be the tips of the faces on their
/// edge, no two borders may be joined, and no piece may vanish.
MAQUETTE_HD bool staysManifold(Fans fans, int a, int b) {
    if (a == b) return false;
    const Fan first = fans[a], second = fans[b];
    int left = -1, right = -1, shared = 0;
    for (const Wedge& wedge : first) {
        if (wedge.next == b) left = wedge.previous;
        if (wedge.previous == b) right = wedge.next;
        shared += int(wedge.next == b) + int(wedge.previous == b);
    }
    const bool onBorder[] = {first.borderNeighbours().x >= 0, second.borderNeighbours().x >= 0};
    const int remaining = first.count() + second.count() - 2 * shared;
    if (shared > 2 || (shared == 2 && onBorder[0] && onBorder[1])) return false;
    if (remaining < (onBorder[0] || onBorder[1] ? 1 : 3)) return false;
    const auto isShortcut = [&](int vertex) {
        return vertex != b && vertex != left && vertex != right && hasNeighbour(second, vertex);
    };
    for (const Wedge& wedge : first)
        if (isShortcut(wedge.next) || (onBorder[0] && isShortcut(wedge.previous))) return false;
    return true;
}

/// The cheapest collapse below `costLimit` that keeps the topology and that `measure` allows. That has:
///
///     kMostFaces                    of the two ends' fans together
///     kTries                        how many edges are tried
///     price(vertex, partner)        the `Collapse` of that edge
///     keepsShape(vertex, collapse)
///
/// The cheapest edge is nearly always allowed, so edges are checked in the order of their costs.
template <class Measure>
MAQUETTE_HD Collapse cheapestCollapse(const Measure& measure, Fans fans, int vertex, float costLimit) {
    const Fan fan = fans[vertex];
    float refused = -1;
    for (int attempt = 0; attempt < Measure::kTries && fan.count() < Measure::kMostFaces; ++attempt) {
        Collapse best{-1, costLimit};
        for (const Wedge& wedge : fan)
            if (const Collapse next = measure.price(vertex, wedge.next);
                next.cost > refused && next.cost < best.cost)
                best = next;
        if (best.partner < 0) break;
        if (fan.count() + fans[best.partner].count() <= Measure::kMostFaces &&
            measure.keepsShape(vertex, best) && staysManifold(fans, vertex, best.partner))
            return best;
        refused = best.cost;
    }
    return {};
}

}  // namespace maquette::surface
