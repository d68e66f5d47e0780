#pragma once

#include <numeric>
#include <vector>

#include "core/base/disjoint_sets.h"

namespace maquette {

/// Disjoint sets with their own memory on the host. At the start each element is alone.
class Partition {
public:
    explicit Partition(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    /// The first element of its set.
    [[nodiscard]] int rootOf(int element) { return sets().rootOf(element); }
    void join(int first, int second) { sets().join(first, second); }

private:
    DisjointSets sets() { return {{parents_.data(), parents_.size()}}; }

    std::vector<int> parents_;
};

}  // namespace maquette
