#pragma once

#include "core/base/vec.h"

namespace maquette {

/// A 3×3 matrix, stored row by row; zero by default.
template <class T>
struct Mat3 {
    Vec3<T> rows[3];

    static MAQUETTE_HD Mat3 identity() { return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; }
    MAQUETTE_HD T& operator()(int row, int col) { return rows[row][col]; }
    MAQUETTE_HD T operator()(int row, int col) const { return rows[row][col]; }
    MAQUETTE_HD Vec3<T> column(int col) const { return {rows[0][col], rows[1][col], rows[2][col]}; }
    template <class U>
    MAQUETTE_HD Mat3<U> as() const {
        return {{rows[0].template as<U>(), rows[1].template as<U>(), rows[2].template as<U>()}};
    }

    friend MAQUETTE_HD Vec3<T> operator*(const Mat3& m, Vec3<T> v) {
        return {dot(m.rows[0], v), dot(m.rows[1], v), dot(m.rows[2], v)};
    }
    /// The transpose of `m` times `v`.
    friend MAQUETTE_HD Vec3<T> transposedTimes(const Mat3& m, Vec3<T> v) {
        return m.rows[0] * v.x + m.rows[1] * v.y + m.rows[2] * v.z;
    }
    friend MAQUETTE_HD Mat3 operator*(const Mat3& a, const Mat3& b) {
        return {
            {transposedTimes(b, a.rows[0]), transposedTimes(b, a.rows[1]), transposedTimes(b, a.rows[2])}};
    }
    friend MAQUETTE_HD Mat3 operator*(const Mat3& m, T s) {
        return {{m.rows[0] * s, m.rows[1] * s, m.rows[2] * s}};
    }
    friend MAQUETTE_HD Mat3 operator+(const Mat3& a, const Mat3& b) {
        return {{a.rows[0] + b.rows[0], a.rows[1] + b.rows[1], a.rows[2] + b.rows[2]}};
    }
    friend MAQUETTE_HD Mat3 operator-(const Mat3& a, const Mat3& b) { return a + b * T(-1); }
    friend MAQUETTE_HD Mat3 transposed(const Mat3& m) { return {{m.column(0), m.column(1), m.column(2)}}; }
    friend MAQUETTE_HD T trace(const Mat3& m) { return m.rows[0].x + m.rows[1].y + m.rows[2].z; }
    friend MAQUETTE_HD T determinant(const Mat3& m) { return dot(m.rows[0], cross(m.rows[1], m.rows[2])); }
    /// Requires a determinant other than zero.
    friend MAQUETTE_HD Mat3 inverse(const Mat3& m) {
        const Mat3 cofactors{
            {cross(m.rows[1], m.rows[2]), cross(m.rows[2], m.rows[0]), cross(m.rows[0], m.rows[1])}};
        return transposed(cofactors) * (T(1) / determinant(m));
    }
};

template <class T>
MAQUETTE_HD Mat3<T> outer(Vec3<T> a, Vec3<T> b) {
    return {{b * a.x, b * a.y, b * a.z}};
}

/// The matrix that does `cross(v, ·)`.
template <class T>
MAQUETTE_HD Mat3<T> crossMatrix(Vec3<T> v) {
    return {{{0, -v.z, v.y}, {v.z, 0, -v.x}, {-v.y, v.x, 0}}};
}

using Mat3f = Mat3<float>;
using Mat3d = Mat3<double>;

}  // namespace maquette
