#pragma once

#include "core/base/span.h"

namespace maquette {

/// Numbers that are added up together; see `sumOver`.
template <class T, int N>
struct Sums {
    static constexpr int kCount = N;
    T values[N] = {};

    MAQUETTE_HD T& operator[](int i) { return values[i]; }
    MAQUETTE_HD T operator[](int i) const { return values[i]; }
    MAQUETTE_HD Sums& operator+=(const Sums& other) {
        MAQUETTE_UNROLL
        for (int i = 0; i < N; ++i) values[i] += other.values[i];
        return *this;
    }
};

/// What `sumOver` hands to a device.
template <class Body>
struct Summation {
    Body body;
    Span<typename Body::Sum> total;
};

}  // namespace maquette
