#pragma once

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <bit>

#include "core/base/wide.h"

// Numbers in eight lanes; see wide.h. Use them only if `cpuHasAvx2()`, below a `MAQUETTE_AVX2` function.
namespace maquette {

inline constexpr int kWideLanes = 8;

namespace wide {

template <class T>
struct Register {
    using Type [[gnu::vector_size(kWideLanes * sizeof(T))]] = T;
};
using FloatRegister = Register<float>::Type;
using IntRegister = Register<int>::Type;

/// Its own copy constructor makes every function take it from memory, whether compiled for AVX2 or not.
template <class T>
struct Lanes {
    using Vector = typename Register<T>::Type;
    Vector lanes;

    MAQUETTE_AVX2 explicit Lanes(const Vector& all) : lanes(all) {}
    MAQUETTE_AVX2 Lanes(const Lanes& other) : lanes(other.lanes) {}
    MAQUETTE_AVX2 Lanes& operator=(const Lanes& other) {
        lanes = other.lanes;
        return *this;
    }
    MAQUETTE_AVX2 T operator[](int lane) const { return lanes[lane]; }
};

}  // namespace wide

/// A lane that is set has all its bits set.
template <>
struct Wide<bool> : wide::Lanes<int> {
    MAQUETTE_AVX2 explicit Wide(const Vector& all) : Lanes(all) {}
    MAQUETTE_AVX2 Wide(bool value = false) : Lanes(Vector{} - int(value)) {}

    /// One for each lane.
    [[nodiscard]] MAQUETTE_AVX2 unsigned bits() const {
#if defined(__x86_64__)
        return unsigned(_mm256_movemask_ps(__m256(lanes)));
#else
        unsigned result = 0;
        for (int lane = 0; lane < kWideLanes; ++lane) result |= unsigned(lanes[lane] & 1) << lane;
        return result;
#endif
    }
    MAQUETTE_AVX2 friend Wide operator&&(const Wide& a, const Wide& b) {
        return Wide(a.lanes & b.lanes);
    }
    MAQUETTE_AVX2 friend Wide operator||(const Wide& a, const Wide& b) {
        return Wide(a.lanes | b.lanes);
    }
    MAQUETTE_AVX2 friend Wide operator!(const Wide& a) {
        return Wide(~a.lanes);
    }
    friend bool anyLane(const Wide& mask) {
        return mask.bits() != 0;
    }
    friend bool allLanes(const Wide& mask) {
        return mask.bits() == (1U << kWideLanes) - 1;
    }
};

/// Of float, int or unsigned. Between float and unsigned, convert through int.
template <class T>
struct Wide : wide::Lanes<T> {
    using Base = wide::Lanes<T>;
    using typename Base::Vector;
    using Mask = Wide<bool>;

    MAQUETTE_AVX2 explicit Wide(const Vector& all) : Base(all) {}
    MAQUETTE_AVX2 Wide(T value = 0) : Base(Vector{value, value, value, value, value, value, value, value}) {}
    template <class U>
    MAQUETTE_AVX2 explicit Wide(const Wide<U>& other) : Base(__builtin_convertvector(other.lanes, Vector)) {}

    /// From `valueOf(lane)`.
    template <class Function>
    MAQUETTE_AVX2 static Wide of(const Function& valueOf) {
        return Wide(Vector{valueOf(0), valueOf(1), valueOf(2), valueOf(3), valueOf(4), valueOf(5), valueOf(6),
                           valueOf(7)});
    }
    /// The same bits as another type.
    template <class U>
    [[nodiscard]] MAQUETTE_AVX2 Wide<U> bitsAs() const {
        return Wide<U>(typename Wide<U>::Vector(this->lanes));
    }

#define MAQUETTE_WIDE_OPERATOR(op, Result)                                  \
    MAQUETTE_AVX2 friend Result operator op(const Wide& a, const Wide& b) { \
        return Result(a.lanes op b.lanes);                                  \
    }
    MAQUETTE_WIDE_OPERATOR(+, Wide)
    MAQUETTE_WIDE_OPERATOR(-, Wide)
    MAQUETTE_WIDE_OPERATOR(*, Wide)
    MAQUETTE_WIDE_OPERATOR(/, Wide)
    MAQUETTE_WIDE_OPERATOR(%, Wide)
    MAQUETTE_WIDE_OPERATOR(&, Wide)
    MAQUETTE_WIDE_OPERATOR(|, Wide)
    MAQUETTE_WIDE_OPERATOR(<<, Wide)
    MAQUETTE_WIDE_OPERATOR(>>, Wide)
    MAQUETTE_WIDE_OPERATOR(==, Mask)
    MAQUETTE_WIDE_OPERATOR(!=, Mask)
    MAQUETTE_WIDE_OPERATOR(<, Mask)
    MAQUETTE_WIDE_OPERATOR(<=, Mask)
    MAQUETTE_WIDE_OPERATOR(>, Mask)
    MAQUETTE_WIDE_OPERATOR(>=, Mask)
#undef MAQUETTE_WIDE_OPERATOR
    MAQUETTE_AVX2 friend Wide operator-(const Wide& a) {
        return Wide(-a.lanes);
    }
    MAQUETTE_AVX2 friend Wide operator~(const Wide& a) {
        return Wide(~a.lanes);
    }
    Wide& operator+=(const Wide& b) {
        return *this = *this + b;
    }
    Wide& operator-=(const Wide& b) {
        return *this = *this - b;
    }
    Wide& operator*=(const Wide& b) {
        return *this = *this * b;
    }
    Wide& operator&=(const Wide& b) {
        return *this = *this & b;
    }
    Wide& operator|=(const Wide& b) {
        return *this = *this | b;
    }

    MAQUETTE_AVX2 friend Wide minOf(const Wide& a, const Wide& b) {
#if defined(__x86_64__)
        if constexpr (std::is_same_v<T, float>) return Wide(Vector(_mm256_min_ps(b.lanes, a.lanes)));
#endif
        return Wide(b.lanes < a.lanes ? b.lanes : a.lanes);
    }
    MAQUETTE_AVX2 friend Wide maxOf(const Wide& a, const Wide& b) {
#if defined(__x86_64__)
        if constexpr (std::is_same_v<T, float>) return Wide(Vector(_mm256_max_ps(b.lanes, a.lanes)));
#endif
        return Wide(a.lanes < b.lanes ? b.lanes : a.lanes);
    }
    friend Wide clampTo(const Wide& value, const Wide& low, const Wide& high) {
        return minOf(maxOf(value, low), high);
    }
    MAQUETTE_AVX2 friend Wide where(const Mask& mask, const Wide& chosen, const Wide& otherwise) {
        return Wide(mask.lanes < 0 ? chosen.lanes : otherwise.lanes);
    }
    friend void setWhere(const Mask& mask, Wide& target, const Wide& value) {
        target = where(mask, value, target);
    }
};

using WideFloat = Wide<float>;
using WideInt = Wide<int>;
using WideBits = Wide<unsigned>;
using WideMask = Wide<bool>;

template <class T>
requires std::is_arithmetic_v<T> Wide<T> where(const WideMask& mask, T chosen, T otherwise) {
    return where(mask, Wide<T>(chosen), Wide<T>(otherwise));
}

inline WideInt laneNumbers() {
    return WideInt::of([](int lane) { return lane; });
}

/// Calls `visit(lane)` for the lanes that are set, in order.
template <class Visit>
void forEachLane(const WideMask& mask, const Visit& visit) {
    for (unsigned bits = mask.bits(); bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

inline WideFloat magnitude(const WideFloat& value) {
    return (value.bitsAs<unsigned>() & ~0U >> 1).bitsAs<float>();
}

#if defined(__x86_64__)
#define MAQUETTE_WIDE_FUNCTION(name, intrinsic)               \
    MAQUETTE_AVX2 inline WideFloat name(const WideFloat& a) { \
        return WideFloat(WideFloat::Vector(intrinsic));       \
    }
#else
#define MAQUETTE_WIDE_FUNCTION(name, intrinsic)                         \
    inline WideFloat name(const WideFloat& a) {                         \
        return WideFloat::of([&a](int lane) { return name(a[lane]); }); \
    }
#endif
MAQUETTE_WIDE_FUNCTION(squareRoot, _mm256_sqrt_ps(a.lanes))
MAQUETTE_WIDE_FUNCTION(rounded, _mm256_round_ps(a.lanes, _MM_FROUND_NEARBYINT))
MAQUETTE_WIDE_FUNCTION(roundedDown, _mm256_floor_ps(a.lanes))
#undef MAQUETTE_WIDE_FUNCTION

MAQUETTE_AVX2 inline float lowestLane(const WideFloat& a) {
    const WideFloat four =
        minOf(a, WideFloat(__builtin_shufflevector(a.lanes, a.lanes, 4, 5, 6, 7, 0, 1, 2, 3)));
    return minOf(minOf(four[0], four[1]), minOf(four[2], four[3]));
}
inline float highestLane(const WideFloat& a) {
    return -lowestLane(-a);
}

inline Vec3<WideFloat> toFloats(const WideBits& color) {
    return Vec3<WideBits>{color & 0xff, color >> 8 & 0xff, color >> 16 & 0xff}.as<WideInt>().as<WideFloat>();
}
inline WideInt alphaOf(const WideBits& color) {
    return WideInt(color >> 24);
}
inline WideBits colorFrom(const Vec3<WideFloat>& channels, const WideInt& alpha) {
    const Vec3<WideBits> bytes = channels.as<WideInt>().as<WideBits>();
    return bytes.x | bytes.y << 8 | bytes.z << 16 | WideBits(alpha) << 24;
}

inline Vec3<WideFloat> normalized(const Vec3<WideFloat>& a) {
    const WideFloat length = squareRoot(squaredNorm(a));
    return a * where(length > 0, 1 / length, 1);
}

}  // namespace maquette
