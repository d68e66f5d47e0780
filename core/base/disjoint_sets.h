#pragma once

#include "core/base/atomic.h"
#include "core/base/span.h"

namespace maquette {

/// A forest in which a parent never has a higher index than its child. Threads may join trees in any order:
/// each set ends up with its first element as the root.
struct DisjointSets {
    Span<int> parents;  ///< At the start, each element's own index.

    MAQUETTE_HD int rootOf(int element) const {
        const auto parentOf = [this](int child) { return *static_cast<volatile int*>(&parents[child]); };
        for (int parent = parentOf(element); parent != element; parent = parentOf(element)) {
            const int above = parentOf(parent);
            if (above != parent) fetchMin(parents[element], above);
            element = above;
        }
        return element;
    }

    MAQUETTE_HD void join(int first, int second) const {
        while (true) {
            first = rootOf(first);
            second = rootOf(second);
            const int high = maxOf(first, second);
            if (first == second || compareAndSwap(parents[high], high, minOf(first, second)) == high) return;
        }
    }
};

}  // namespace maquette
