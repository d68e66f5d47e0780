#pragma once

#include <cmath>

#include "core/base/portable.h"

namespace maquette {

template <class T>
struct Vec2 {
    T x = 0, y = 0;

    MAQUETTE_HD T& operator[](int i) { return i == 0 ? x : y; }
    MAQUETTE_HD T operator[](int i) const { return i == 0 ? x : y; }
    MAQUETTE_HD Vec2& operator+=(Vec2 b) { return *this = *this + b; }
    MAQUETTE_HD Vec2& operator-=(Vec2 b) { return *this = *this - b; }
    MAQUETTE_HD Vec2& operator*=(T s) { return *this = *this * s; }
    template <class U>
    MAQUETTE_HD Vec2<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y)};
    }

    friend MAQUETTE_HD Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend MAQUETTE_HD Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend MAQUETTE_HD Vec2 operator-(Vec2 a) { return {-a.x, -a.y}; }
    friend MAQUETTE_HD Vec2 operator*(Vec2 a, T s) { return {a.x * s, a.y * s}; }
    friend MAQUETTE_HD Vec2 operator*(T s, Vec2 a) { return a * s; }
    friend MAQUETTE_HD Vec2 operator/(Vec2 a, T s) { return {a.x / s, a.y / s}; }
    friend MAQUETTE_HD bool operator==(Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }
    friend MAQUETTE_HD T dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
    friend MAQUETTE_HD T squaredNorm(Vec2 a) { return dot(a, a); }
    friend MAQUETTE_HD T norm(Vec2 a) { return std::sqrt(dot(a, a)); }
    friend MAQUETTE_HD Vec2 lowest(Vec2 a, Vec2 b) { return {minOf(a.x, b.x), minOf(a.y, b.y)}; }
    friend MAQUETTE_HD Vec2 highest(Vec2 a, Vec2 b) { return {maxOf(a.x, b.x), maxOf(a.y, b.y)}; }
};

template <class T>
struct Vec3 {
    T x = 0, y = 0, z = 0;

    MAQUETTE_HD T& operator[](int i) { return i == 0 ? x : (i == 1 ? y : z); }
    MAQUETTE_HD T operator[](int i) const { return i == 0 ? x : (i == 1 ? y : z); }
    MAQUETTE_HD Vec3& operator+=(Vec3 b) { return *this = *this + b; }
    MAQUETTE_HD Vec3& operator-=(Vec3 b) { return *this = *this - b; }
    MAQUETTE_HD Vec3& operator*=(T s) { return *this = *this * s; }
    template <class U>
    MAQUETTE_HD Vec3<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }

    friend MAQUETTE_HD Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend MAQUETTE_HD Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend MAQUETTE_HD Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
    friend MAQUETTE_HD Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend MAQUETTE_HD Vec3 operator*(T s, Vec3 a) { return a * s; }
    friend MAQUETTE_HD Vec3 operator/(Vec3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
    friend MAQUETTE_HD bool operator==(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
    friend MAQUETTE_HD T dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend MAQUETTE_HD T squaredNorm(Vec3 a) { return dot(a, a); }
    friend MAQUETTE_HD T norm(Vec3 a) { return std::sqrt(dot(a, a)); }
    friend MAQUETTE_HD Vec3 lowest(Vec3 a, Vec3 b) {
        return {minOf(a.x, b.x), minOf(a.y, b.y), minOf(a.z, b.z)};
    }
    friend MAQUETTE_HD Vec3 highest(Vec3 a, Vec3 b) {
        return {maxOf(a.x, b.x), maxOf(a.y, b.y), maxOf(a.z, b.z)};
    }
};

/// Aligned, so that the device moves it in one access.
template <class T>
struct alignas(4 * sizeof(T)) Vec4 {
    T x = 0, y = 0, z = 0, w = 0;

    MAQUETTE_HD Vec3<T> xyz() const { return {x, y, z}; }
};

template <class T>
MAQUETTE_HD Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The zero vector stays zero.
template <class T>
MAQUETTE_HD Vec3<T> normalized(Vec3<T> a) {
    const T length = norm(a);
    return length > 0 ? a * (T(1) / length) : a;
}

template <class T>
MAQUETTE_HD Vec3<T> homogeneous(Vec2<T> a) {
    return {a.x, a.y, T(1)};
}

using Vec2i = Vec2<int>;
using Vec2f = Vec2<float>;
using Vec2d = Vec2<double>;
using Vec3i = Vec3<int>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Vec4f = Vec4<float>;

}  // namespace maquette
