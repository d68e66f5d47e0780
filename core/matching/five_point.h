#pragma once

#include "core/matching/minimal_solvers.h"

// Nistér's five-point method (PAMI 2004). E = x·X + y·Y + z·Z + W over the null space of the matches; its
// ten cubic constraints are reduced to a polynomial of degree ten in z. Flat scenes are no special case.
namespace maquette {
namespace detail {

/// Ten equations over x³ y³ x²y xy² x²z x² y²z y² xyz xy | xz² xz x yz² yz y z³ z² z 1.
struct EssentialConstraints {
    double rows[10][20] = {};

    MAQUETTE_HD explicit EssentialConstraints(const Mat3d* basis) {
        for (int i = 0; i < 4; ++i) {
            for (int j = 0; j < 4; ++j) {
                const Mat3d product = basis[i] * transposed(basis[j]);
                const Mat3d factor = product * 2.0 - Mat3d::identity() * trace(product);
                const Vec3d minors = cross(basis[i].rows[0], basis[j].rows[1]);
                for (int k = 0; k < 4; ++k) {
                    const auto power = [&](int variable) {
                        return int(i == variable) + int(j == variable) + int(k == variable);
                    };
                    const int column = columnOf(power(0), power(1), power(2));
                    const Mat3d term = factor * basis[k];
                    MAQUETTE_UNROLL
                    for (int entry = 0; entry < 9; ++entry) rows[entry][column] += term(entry / 3, entry % 3);
                    rows[9][column] += dot(minors, basis[k].rows[2]);
                }
            }
        }
    }

    static MAQUETTE_HD int columnOf(int x, int y, int z) {
        if (x + y == 3) return x == 3 ? 0 : (y == 3 ? 1 : 4 - x);
        if (x + y == 2) return (x == 2 ? 5 : (y == 2 ? 7 : 9)) - z;
        if (x + y == 1) return (x == 1 ? 12 : 15) - z;
        return 19 - z;
    }

    /// Gauss-Jordan elimination of the first ten monomials, as far as rows 4 to 9 need it.
    MAQUETTE_HD void eliminate() {
        for (int column = 0; column < 10; ++column) {
            int pivot = column;
            for (int row = column + 1; row < 10; ++row)
                if (std::abs(rows[row][column]) > std::abs(rows[pivot][column])) pivot = row;
            const double scale = 1 / rows[pivot][column];
            for (int k = column; k < 20; ++k) {
                const double value = rows[pivot][k] * scale;
                rows[pivot][k] = rows[column][k];
                rows[column][k] = value;
            }
            for (int row = minOf(column, 4); row < 10; ++row) {
                if (row == column) continue;
                const double factor = rows[row][column];
                for (int k = column; k < 20; ++k) rows[row][k] -= factor * rows[column][k];
            }
        }
    }

    /// Row `row` minus z times the next, over the columns that end at `last`.
    template <int Degree>
    MAQUETTE_HD Polynomial<Degree> difference(int row, int last) const {
        Polynomial<Degree> result;
        for (int power = 0; power < Degree; ++power) {
            result[power] += rows[row][last - power];
            result[power + 1] -= rows[row + 1][last - power];
        }
        return result;
    }
};

}  // namespace detail

/// Writes up to ten essential matrices for five pairs of rays, and returns their number.
MAQUETTE_HD int essentialsFromFive(const Vec3d* first, const Vec3d* second, Mat3d* solutions) {
    Mat3d basis[4];
    epipolarNullSpace<5>(first, second, basis);
    detail::EssentialConstraints constraints(basis);
    constraints.eliminate();

    // Three equations a(z)·x + b(z)·y + c(z) = 0 remain; they agree where their determinant vanishes.
    Polynomial<3> a[3], b[3];
    Polynomial<4> c[3];
    for (int i = 0; i < 3; ++i) {
        a[i] = constraints.difference<3>(4 + 2 * i, 12);
        b[i] = constraints.difference<3>(4 + 2 * i, 15);
        c[i] = constraints.difference<4>(4 + 2 * i, 19);
    }
    Polynomial<10> singular;
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        singular = singular - c[i] * (a[j] * b[k] - a[k] * b[j]);
    }
    double roots[10] = {};
    const int count = realRoots(singular, roots);
    for (int root = 0; root < count; ++root) {
        const double z = roots[root];
        Mat3d equations;
        for (int i = 0; i < 3; ++i) equations.rows[i] = {a[i].at(z), b[i].at(z), c[i].at(z)};
        const Mat3d crossings = cofactorsOf(equations);
        Vec3d xy1;
        for (const Vec3d& crossing : crossings.rows)
            if (squaredNorm(crossing) > squaredNorm(xy1)) xy1 = crossing;
        solutions[root] =
            withUnitNorm(basis[0] * xy1.x + basis[1] * xy1.y + (basis[2] * z + basis[3]) * xy1.z);
    }
    return count;
}

}  // namespace maquette
