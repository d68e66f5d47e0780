#pragma once

#include "core/base/atomic.h"
#include "core/base/span.h"

namespace maquette::stereo {

/// A forest over the pixels in which a parent never has a higher index than its child. Threads may join
/// trees in any order: each connected patch ends up with its first pixel as the root.
struct PatchForest {
    Span<int> parents;

    MAQUETTE_HD int rootOf(int pixel) const {
        const auto parentOf = [this](int child) { return *static_cast<volatile int*>(&parents[child]); };
        for (int parent = parentOf(pixel); parent != pixel; parent = parentOf(pixel)) {
            const int above = parentOf(parent);
            if (above != parent) fetchMin(parents[pixel], above);
            pixel = above;
        }
        return pixel;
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

}  // namespace maquette::stereo
