#pragma once

#include "core/base/mat.h"

namespace maquette {

/// The rotation about `v` by `norm(v)` radians.
template <class T>
MAQUETTE_HD Mat3<T> rotationFromAxisAngle(Vec3<T> v) {
    const T angle = norm(v);
    const Mat3<T> k = crossMatrix(v);
    const bool tiny = angle < T(1e-6);
    const T first = tiny ? T(1) : std::sin(angle) / angle;
    const T second = tiny ? T(0.5) : 2 * square(std::sin(angle / 2) / angle);
    return Mat3<T>::identity() + k * first + k * k * second;
}

/// A unit quaternion with `w` not negative.
template <class T>
MAQUETTE_HD Vec4<T> quaternionOf(const Mat3<T>& r) {
    // Each candidate is the quaternion times one of its own components; the largest is the most exact.
    const Vec3<T> skew{r(2, 1) - r(1, 2), r(0, 2) - r(2, 0), r(1, 0) - r(0, 1)};
    const T xy = r(0, 1) + r(1, 0), xz = r(0, 2) + r(2, 0), yz = r(1, 2) + r(2, 1), sum = trace(r);
    const T largest = maxOf(maxOf(sum, r(0, 0)), maxOf(r(1, 1), r(2, 2)));
    const T diagonal = 1 + 2 * largest - sum;
    const Vec4<T> q = largest == sum       ? Vec4<T>{skew.x, skew.y, skew.z, diagonal}
                      : largest == r(0, 0) ? Vec4<T>{diagonal, xy, xz, skew.x}
                      : largest == r(1, 1) ? Vec4<T>{xy, diagonal, yz, skew.y}
                                           : Vec4<T>{xz, yz, diagonal, skew.z};
    const T scale = (q.w < 0 ? T(-1) : T(1)) / std::sqrt(squaredNorm(q.xyz()) + q.w * q.w);
    return {q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

/// The quaternion need not have unit length, but must not be zero.
template <class T>
MAQUETTE_HD Mat3<T> rotationFromQuaternion(const Vec4<T>& q) {
    const Mat3<T> k = crossMatrix(q.xyz());
    return Mat3<T>::identity() + (k * q.w + k * k) * (2 / (squaredNorm(q.xyz()) + q.w * q.w));
}

template <class T>
MAQUETTE_HD Vec3<T> axisAngleOf(const Mat3<T>& rotation) {
    const Vec4<T> q = quaternionOf(rotation);
    return normalized(q.xyz()) * (2 * std::atan2(norm(q.xyz()), q.w));
}

/// A true rotation, from a matrix that is nearly one.
template <class T>
MAQUETTE_HD Mat3<T> orthonormalised(const Mat3<T>& nearly) {
    return rotationFromQuaternion(quaternionOf(nearly));
}

/// A rotation, then a translation; the identity by default. Name one `aFromB`.
template <class T>
struct Rigid3 {
    Mat3<T> rotation = Mat3<T>::identity();
    Vec3<T> translation;

    /// Where frame A's origin lies in frame B: for a `cameraFromWorld`, the camera's centre.
    MAQUETTE_HD Vec3<T> centre() const { return -transposedTimes(rotation, translation); }
    template <class U>
    MAQUETTE_HD Rigid3<U> as() const {
        return {rotation.template as<U>(), translation.template as<U>()};
    }

    friend MAQUETTE_HD Vec3<T> operator*(const Rigid3& aFromB, Vec3<T> point) {
        return aFromB.rotation * point + aFromB.translation;
    }
    friend MAQUETTE_HD Rigid3 operator*(const Rigid3& aFromB, const Rigid3& bFromC) {
        return {aFromB.rotation * bFromC.rotation, aFromB * bFromC.translation};
    }
    friend MAQUETTE_HD Rigid3 inverse(const Rigid3& aFromB) {
        return {transposed(aFromB.rotation), aFromB.centre()};
    }
};

using Rigid3f = Rigid3<float>;
using Rigid3d = Rigid3<double>;

}  // namespace maquette
