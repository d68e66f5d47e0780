#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/portable.h"

namespace maquette {

/// Scrambles 32 bits, one to one.
MAQUETTE_HD std::uint32_t scramble(std::uint32_t bits) {
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return bits ^ (bits >> 16);
}

/// Counter-based random numbers: a stream depends on its keys (a seed, then for instance a pixel and an
/// iteration) and on nothing else, so no result depends on which thread drew it.
class Random {
public:
    MAQUETTE_HD explicit Random(std::uint32_t seed, std::uint32_t first = 0, std::uint32_t second = 0)
        : key_(scramble(scramble(scramble(seed + kStride) + first) + second)) {}

    MAQUETTE_HD std::uint32_t bits() { return scramble(key_ ^ (++counter_ * kStride)); }
    /// In [0, bound).
    MAQUETTE_HD int below(int bound) { return int((std::uint64_t{bits()} * std::uint32_t(bound)) >> 32); }
    /// In [0, 1).
    MAQUETTE_HD float uniform() { return float(bits() >> 8) * 0x1p-24f; }
    MAQUETTE_HD float uniform(float low, float high) { return low + (high - low) * uniform(); }
    /// With mean 0 and deviation 1.
    MAQUETTE_HD float normal() {
        const float radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(float(2 * kPi) * uniform());
    }

private:
    static constexpr std::uint32_t kStride = 0x9e3779b9U;
    std::uint32_t key_;
    std::uint32_t counter_ = 0;
};

}  // namespace maquette
