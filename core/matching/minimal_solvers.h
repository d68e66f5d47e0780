#pragma once

#include "core/base/rigid.h"
#include "core/matching/polynomial.h"

// Two-view geometry from the fewest matches that determine it. Points are homogeneous, with coordinates of
// about 1, and every epipolar matrix M satisfies second' · M · first = 0. A degenerate sample gives no
// solution, or a meaningless one that may hold NaN.
namespace maquette {

template <class T>
MAQUETTE_HD Mat3<T> cofactorsOf(const Mat3<T>& m) {
    return {{cross(m.rows[1], m.rows[2]), cross(m.rows[2], m.rows[0]), cross(m.rows[0], m.rows[1])}};
}

/// The sum of the products of the entries.
template <class T>
MAQUETTE_HD T innerProduct(const Mat3<T>& a, const Mat3<T>& b) {
    return dot(a.rows[0], b.rows[0]) + dot(a.rows[1], b.rows[1]) + dot(a.rows[2], b.rows[2]);
}

template <class T>
MAQUETTE_HD Mat3<T> withUnitNorm(const Mat3<T>& m) {
    return m * (1 / std::sqrt(innerProduct(m, m)));
}

/// An orthonormal basis of the matrices that `Count` matches satisfy, by Gram-Schmidt.
template <int Count>
MAQUETTE_HD void epipolarNullSpace(const Vec3d* first, const Vec3d* second, Mat3d* basis) {
    Mat3d spanned[9];
    for (int i = 0; i < 9; ++i) {
        Mat3d next;
        if (i < Count) {
            next = outer(second[i], first[i]);
        } else {
            // Arbitrary entries, since the axes line up with common motions, such as a sideways step.
            for (int k = 0; k < 9; ++k)
                next(k / 3, k % 3) = (square(k + 3) * (i + 2) + 7 * k * i * i) % 23 - 10.7;
        }
        for (int k = 0; k < i; ++k) next = next - spanned[k] * innerProduct(next, spanned[k]);
        spanned[i] = withUnitNorm(next);
        if (i >= Count) basis[i - Count] = spanned[i];
    }
}

/// Writes up to three fundamental matrices, and returns their number.
MAQUETTE_HD int fundamentalsFromSeven(const Vec3d* first, const Vec3d* second, Mat3d* solutions) {
    Mat3d basis[2];
    epipolarNullSpace<7>(first, second, basis);
    const Polynomial<3> singular{{determinant(basis[0]), innerProduct(cofactorsOf(basis[0]), basis[1]),
                                  innerProduct(cofactorsOf(basis[1]), basis[0]), determinant(basis[1])}};
    double roots[3] = {};
    const int count = realRoots(singular, roots);
    for (int i = 0; i < count; ++i) solutions[i] = withUnitNorm(basis[0] + basis[1] * roots[i]);
    return count;
}

/// The homography that takes four points to four others, the last with a positive factor.
MAQUETTE_HD Mat3d homographyFromFour(const Vec3d* first, const Vec3d* second) {
    const auto pointsFromBasis = [](const Vec3d* points) {
        const Mat3d rows{{points[0], points[1], points[2]}};
        const Vec3d weights = transposedTimes(inverse(rows), points[3]);
        return transposed(Mat3d{{points[0] * weights.x, points[1] * weights.y, points[2] * weights.z}});
    };
    return withUnitNorm(pointsFromBasis(second) * inverse(pointsFromBasis(first)));
}

/// Whether two rays meet in front of both cameras.
template <class T>
MAQUETTE_HD bool meetInFront(const Rigid3<T>& secondFromFirst, Vec3<T> first, Vec3<T> second) {
    const Vec3<T> turned = secondFromFirst.rotation * first, normal = cross(turned, second);
    return minOf(dot(cross(second, secondFromFirst.translation), normal),
                 dot(cross(turned, secondFromFirst.translation), normal)) > 0;
}

/// Of an essential matrix's four poses (Horn, 1990), finds the one that puts the most rays' meeting points
/// in front of both cameras, and returns their number.
MAQUETTE_HD int poseFromEssential(const Mat3d& essential, const Vec3d* first, const Vec3d* second, int count,
                                  Rigid3d& secondFromFirst) {
    const Mat3d scaled = withUnitNorm(essential) * std::sqrt(2.0), cofactors = cofactorsOf(scaled);
    Vec3d baseline;
    for (int column = 0; column < 3; ++column)
        if (squaredNorm(cofactors.column(column)) > squaredNorm(baseline))
            baseline = cofactors.column(column);
    baseline = normalized(baseline);
    int most = -1;
    for (int twist = -1; twist <= 1; twist += 2) {
        const Mat3d rotation = orthonormalised(cofactors + crossMatrix(baseline) * scaled * double(twist));
        for (int sign = -1; sign <= 1; sign += 2) {
            const Rigid3d pose{rotation, baseline * double(sign)};
            int inFront = 0;
            for (int i = 0; i < count; ++i) inFront += int(meetInFront(pose, first[i], second[i]));
            if (inFront <= most) continue;
            most = inFront;
            secondFromFirst = pose;
        }
    }
    return most;
}

}  // namespace maquette
