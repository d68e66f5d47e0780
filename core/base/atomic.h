#pragma once

#include <type_traits>

#include "core/base/portable.h"

// Integer atomics for kernels, on `int`, `unsigned` and `Atomic64`. Each returns the old value. What they
// leave in memory does not depend on the order of the threads; what they return does, so sort anything
// that was placed by it. There are none for floating point: its sums do depend on the order.
namespace maquette {

using Atomic64 = unsigned long long;

template <class T>
MAQUETTE_HD T fetchAdd(T& target, std::type_identity_t<T> value) {
    static_assert(std::is_integral_v<T>);
#ifdef __CUDA_ARCH__
    return atomicAdd(&target, value);
#else
    return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

template <class T>
MAQUETTE_HD T fetchOr(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicOr(&target, value);
#else
    return __atomic_fetch_or(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Stores `value` if the target equals `expected`.
template <class T>
MAQUETTE_HD T compareAndSwap(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(&target, expected, value);
#else
    __atomic_compare_exchange_n(&target, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

template <class T>
MAQUETTE_HD T fetchMin(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicMin(&target, value);
#else
    T old = __atomic_load_n(&target, __ATOMIC_RELAXED);
    while (value < old &&
           !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
#endif
}

template <class T>
MAQUETTE_HD T fetchMax(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicMax(&target, value);
#else
    T old = __atomic_load_n(&target, __ATOMIC_RELAXED);
    while (value > old &&
           !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return old;
#endif
}

}  // namespace maquette
