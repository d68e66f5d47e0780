#pragma once

#include <cstring>

// Four doubles in one register, or in two where there is no AVX2.
namespace maquette::bundle {

using Lanes = double __attribute__((vector_size(32)));
inline constexpr int kLanes = 4;

inline Lanes loadLanes(const double* source) {
    Lanes lanes;
    std::memcpy(&lanes, source, sizeof lanes);
    return lanes;
}

inline Lanes loadLanes(const float* source) {
    return Lanes{source[0], source[1], source[2], source[3]};
}

inline void storeLanes(double* target, Lanes lanes) {
    std::memcpy(target, &lanes, sizeof lanes);
}

}  // namespace maquette::bundle
