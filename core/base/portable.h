#pragma once

/// Marks per-element maths that both back ends compile.
#ifdef __CUDACC__
#define MAQUETTE_HD __host__ __device__ __forceinline__
#else
#define MAQUETTE_HD inline
#endif

/// Unrolls the next loop on the device, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define MAQUETTE_UNROLL _Pragma("unroll")
#else
#define MAQUETTE_UNROLL
#endif

/// Compiles a function, and all that it calls inline, for AVX2. Call it only if `cpuHasAvx2()`.
#if defined(__x86_64__)
#define MAQUETTE_AVX2 __attribute__((target("avx2,fma,popcnt,bmi2"), flatten))
#else
#define MAQUETTE_AVX2
#endif

namespace maquette {

[[nodiscard]] bool cpuHasAvx2();

template <class T>
MAQUETTE_HD constexpr T ceilDiv(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
MAQUETTE_HD constexpr T square(T value) {
    return value * value;
}

template <class T>
MAQUETTE_HD constexpr T minOf(T a, T b) {
    return b < a ? b : a;
}

template <class T>
MAQUETTE_HD constexpr T maxOf(T a, T b) {
    return a < b ? b : a;
}

template <class T>
MAQUETTE_HD constexpr T clampTo(T value, T low, T high) {
    return minOf(maxOf(value, low), high);
}

inline constexpr double kPi = 3.14159265358979323846;

template <class T>
MAQUETTE_HD constexpr T radians(T angleDegrees) {
    return angleDegrees * T(kPi / 180);
}

template <class T>
MAQUETTE_HD constexpr T degrees(T angleRadians) {
    return angleRadians * T(180 / kPi);
}

}  // namespace maquette
