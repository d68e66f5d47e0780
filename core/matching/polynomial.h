#pragma once

#include <cmath>
#include <initializer_list>

#include "core/base/portable.h"

namespace maquette {

/// A polynomial in one variable, lowest power first.
template <int Degree>
struct Polynomial {
    double coefficients[Degree + 1] = {};

    MAQUETTE_HD double& operator[](int power) { return coefficients[power]; }
    MAQUETTE_HD double operator[](int power) const { return coefficients[power]; }
    MAQUETTE_HD double at(double x) const {
        double value = coefficients[Degree];
        for (int power = Degree - 1; power >= 0; --power) value = value * x + coefficients[power];
        return value;
    }
    MAQUETTE_HD Polynomial operator-(const Polynomial& other) const {
        Polynomial difference;
        for (int i = 0; i <= Degree; ++i) difference[i] = coefficients[i] - other[i];
        return difference;
    }
    template <int OtherDegree>
    MAQUETTE_HD Polynomial<Degree + OtherDegree> operator*(const Polynomial<OtherDegree>& other) const {
        Polynomial<Degree + OtherDegree> product;
        for (int i = 0; i <= Degree; ++i)
            for (int j = 0; j <= OtherDegree; ++j) product[i + j] += coefficients[i] * other[j];
        return product;
    }
};

/// The root between two points where `p` has opposite signs: Newton's method, or bisection where it is slow.
template <int Degree>
MAQUETTE_HD double rootBetween(const Polynomial<Degree>& p, const Polynomial<Degree - 1>& slope, double low,
                               double high, bool rising) {
    // Halving x / (1 + |x|) instead of x comes down from a distant bound in one step.
    const auto middle = [&] {
        const double squeezed = (low / (1 + std::abs(low)) + high / (1 + std::abs(high))) / 2;
        return squeezed / (1 - std::abs(squeezed));
    };
    double x = middle(), lastStep = high - low;
    for (int iteration = 0; iteration < 60; ++iteration) {
        const double value = p.at(x), step = value / slope.at(x);
        if (std::abs(step) < 1e-7 * (1 + std::abs(x))) return x - step;
        ((value > 0) == rising ? high : low) = x;
        const bool trusted = x - step > low && x - step < high && 2 * std::abs(step) < lastStep;
        const double next = trusted ? x - step : middle();
        lastStep = std::abs(next - x);
        x = next;
    }
    return x;
}

/// Writes the simple real roots within ±10^6 in rising order, and returns their number. Each lies between
/// two neighbouring roots of the derivative.
template <int Degree>
MAQUETTE_HD int realRoots(const Polynomial<Degree>& p, double* roots) {
    constexpr double kBound = 1e6;
    if constexpr (Degree == 2) {
        const double discriminant = square(p[1]) - 4 * p[2] * p[0];
        if (!(discriminant > 0)) return 0;
        const double half = -(p[1] + std::copysign(std::sqrt(discriminant), p[1])) / 2;  // Cancels no digits.
        const double one = half / p[2], other = p[0] / half;
        int count = 0;
        for (const double root : {minOf(one, other), maxOf(one, other)})
            if (std::abs(root) < kBound) roots[count++] = root;
        return count;
    } else {
        Polynomial<Degree - 1> slope;
        for (int power = 1; power <= Degree; ++power) slope[power - 1] = power * p[power];
        double turns[Degree] = {};
        const int turnCount = realRoots(slope, turns);
        turns[turnCount] = kBound;
        int count = 0;
        double low = -kBound;
        bool lowIsPositive = p.at(low) > 0;
        for (int i = 0; i <= turnCount; ++i) {
            const bool highIsPositive = p.at(turns[i]) > 0;
            if (lowIsPositive != highIsPositive)
                roots[count++] = rootBetween(p, slope, low, turns[i], highIsPositive);
            low = turns[i];
            lowIsPositive = highIsPositive;
        }
        return count;
    }
}

}  // namespace maquette
