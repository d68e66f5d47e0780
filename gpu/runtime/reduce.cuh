#pragma once

#include "core/base/sums.h"

// Sums in a fixed order. Every thread of the warp or block must call them, outside divergent branches.
namespace maquette {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffffU;

/// Every lane gets the total.
template <class T>
__device__ __forceinline__ T warpSum(T value) {
    MAQUETTE_UNROLL
    for (int offset = kWarpSize / 2; offset > 0; offset /= 2)
        value += __shfl_xor_sync(kAllLanes, value, offset);
    return value;
}

/// Writes the total of a one-dimensional block of `BlockSize` threads to `total`, which may be shared or
/// global memory, and ends with a barrier.
template <int BlockSize, class T, int N>
__device__ __forceinline__ void blockSum(const Sums<T, N>& own, Sums<T, N>& total) {
    constexpr int kWarps = BlockSize / kWarpSize;
    __shared__ T parts[kWarps][N];
    MAQUETTE_UNROLL
    for (int i = 0; i < N; ++i) {
        const T part = warpSum(own[i]);
        if (threadIdx.x % kWarpSize == 0) parts[threadIdx.x / kWarpSize][i] = part;
    }
    __syncthreads();
    for (int i = threadIdx.x; i < N; i += BlockSize) {
        T sum = 0;
        for (int warp = 0; warp < kWarps; ++warp) sum += parts[warp][i];
        total[i] = sum;
    }
    __syncthreads();
}

}  // namespace maquette
