#pragma once

#include <cstdint>

#include "core/base/span.h"
#include "core/matching/match_options.h"
#include "core/matching/unroll.h"

namespace maquette {

/// The most descriptors that one search can look among: the tensor-core kernel packs their number.
inline constexpr int kMaxTargets = (1 << 22) - 1024;

/// A target descriptor and its Hamming distance from a query. By default there is none.
struct Neighbour {
    static constexpr int kFar = 1 << 20;
    int index = -1;
    int distance = kFar;

    /// Of two at the same distance, the one with the lower index is the nearer.
    MAQUETTE_HD bool nearerThan(Neighbour other) const {
        return distance < other.distance || (distance == other.distance && index < other.index);
    }
    bool operator==(const Neighbour&) const = default;
};

struct alignas(16) BestTwo {
    Neighbour best, second;

    MAQUETTE_HD void offer(Neighbour candidate) {
        if (!candidate.nearerThan(second)) return;
        const bool wins = candidate.nearerThan(best);
        second = wins ? best : candidate;
        best = wins ? candidate : best;
    }
    bool operator==(const BestTwo&) const = default;
};

/// Queries to look up among targets. The pointers are to the back end's memory, aligned to 16 bytes.
struct Search {
    const std::uint32_t* queries = nullptr;
    const int* selection = nullptr;  ///< Which of the queries to take; null for all, in their order.
    const std::uint32_t* targets = nullptr;
    BestTwo* results = nullptr;
    int queryCount = 0, targetCount = 0;

    MAQUETTE_HD int queryIndex(int i) const { return selection != nullptr ? selection[i] : i; }
    MAQUETTE_HD const std::uint32_t* query(int i, int words) const {
        return queries + std::size_t(queryIndex(i)) * words;
    }
    MAQUETTE_HD const std::uint32_t* target(int i, int words) const {
        return targets + std::size_t(i) * words;
    }
};

/// `words` is a multiple of 4.
MAQUETTE_HD int hammingDistance(const std::uint32_t* a, const std::uint32_t* b, int words) {
    int distance = 0;
#ifdef __CUDA_ARCH__
    for (int i = 0; i < words; i += 4) {
        const uint4 x = *reinterpret_cast<const uint4*>(a + i), y = *reinterpret_cast<const uint4*>(b + i);
        distance += __popc(x.x ^ y.x) + __popc(x.y ^ y.y) + __popc(x.z ^ y.z) + __popc(x.w ^ y.w);
    }
#else
    MAQUETTE_UNROLL_FULLY
    for (int i = 0; i < words; i += 2) {
        std::uint64_t x = 0, y = 0;
        __builtin_memcpy(&x, a + i, sizeof x);
        __builtin_memcpy(&y, b + i, sizeof y);
        distance += __builtin_popcountll(x ^ y);
    }
#endif
    return distance;
}

/// Calls `function` with the number of words in a descriptor as a `std::integral_constant`.
template <class Function>
void withWordCount(int descriptorBits, const Function& function) {
    switch (descriptorBits) {
    case 256: return function(std::integral_constant<int, 8>{});
    case 512: return function(std::integral_constant<int, 16>{});
    case 1024: return function(std::integral_constant<int, 32>{});
    default: return function(std::integral_constant<int, 64>{});
    }
}

/// For `runTuned`: the exact best two targets of every query of every search.
struct FindNearest {
    static constexpr int kMaxSearches = 65535;
    Span<const Search> searches;
    int descriptorBits = 0;  ///< 256, 512, 1024 or 2048.
    int maxQueryCount = 0;   ///< No search has more.
    HammingPath path = HammingPath::Fastest;

    void runOnCpu() const;
};

}  // namespace maquette
