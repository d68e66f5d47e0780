#pragma once

#include <cmath>

#include "core/base/sums.h"
#include "core/matching/unroll.h"

namespace maquette {

/// The weighted least-squares problem of one Gauss-Newton step in `N` unknowns, and the robust cost.
template <int N>
struct FitEquations {
    /// The lower triangle of [J r]' · [J r], row by row. Its last entry holds the cost instead.
    Sums<float, (N + 1) * (N + 2) / 2> sums;

    static MAQUETTE_HD int at(int row, int column) { return row * (row + 1) / 2 + column; }
    MAQUETTE_HD float& cost() { return sums[at(N, N)]; }

    MAQUETTE_HD void add(const float (&jacobian)[N], float residual, float weight) {
        MAQUETTE_UNROLL_FULLY
        for (int row = 0; row < N; ++row) {
            const float weighted = weight * jacobian[row];
            MAQUETTE_UNROLL_FULLY
            for (int column = 0; column <= row; ++column)
                sums[at(row, column)] += weighted * jacobian[column];
            sums[at(N, row)] += weighted * residual;
        }
    }

    MAQUETTE_HD float trace() const {
        float total = 0;
        for (int i = 0; i < N; ++i) total += sums[at(i, i)];
        return total;
    }

    /// Keeps the step across a direction of unit length.
    MAQUETTE_HD void forbid(const float (&direction)[N]) { add(direction, 0, trace() / N); }

    /// The step, by Cholesky's method with `damping` times the trace on the diagonal.
    MAQUETTE_HD void solve(float damping, float (&step)[N]) const {
        const float ridge = damping * trace();
        auto lower = sums;
        MAQUETTE_UNROLL
        for (int column = 0; column < N; ++column) {
            float pivot = lower[at(column, column)] + ridge;
            for (int k = 0; k < column; ++k) pivot -= square(lower[at(column, k)]);
            const float inverseRoot = 1 / std::sqrt(maxOf(pivot, ridge));
            lower[at(column, column)] = inverseRoot;
            MAQUETTE_UNROLL
            for (int row = column + 1; row <= N; ++row) {
                float value = lower[at(row, column)];
                for (int k = 0; k < column; ++k) value -= lower[at(row, k)] * lower[at(column, k)];
                lower[at(row, column)] = value * inverseRoot;
            }
        }
        MAQUETTE_UNROLL
        for (int row = N - 1; row >= 0; --row) {
            float value = -lower[at(N, row)];
            for (int k = row + 1; k < N; ++k) value -= lower[at(k, row)] * step[k];
            step[row] = value * lower[at(row, row)];
        }
    }
};

}  // namespace maquette
