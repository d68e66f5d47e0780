#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "core/base/vec.h"

namespace maquette::sfm {

/// The normal equations of a problem with a handful of unknowns.
template <int N>
class NormalEquations {
public:
    using Vector = std::array<double, N>;

    void add(const Vector& jacobian, double residual, double weight) {
        for (int row = 0; row < N; ++row) {
            const double weighted = weight * jacobian[row];
            gradient_[row] += weighted * residual;
            for (int column = 0; column <= row; ++column) lower_[row][column] += weighted * jacobian[column];
        }
    }

    /// The step that lowers the residuals, by Cholesky's method. An unknown that no residual depends on
    /// stays where it is.
    [[nodiscard]] std::optional<Vector> step(double damping) const {
        std::array<Vector, N> factor = lower_;
        Vector x{};
        for (int row = 0; row < N; ++row) {
            factor[row][row] = factor[row][row] == 0 ? 1 : factor[row][row] * (1 + damping);
            x[row] = -gradient_[row];
            for (int column = 0; column <= row; ++column) {
                double sum = factor[row][column];
                for (int k = 0; k < column; ++k) sum -= factor[row][k] * factor[column][k];
                if (column == row && !(sum > 0)) return std::nullopt;
                factor[row][column] = column == row ? std::sqrt(sum) : sum / factor[column][column];
                if (column < row) x[row] -= factor[row][column] * x[column];
            }
            x[row] /= factor[row][row];
        }
        for (int row = N - 1; row >= 0; --row) {
            for (int k = row + 1; k < N; ++k) x[row] -= factor[k][row] * x[k];
            x[row] /= factor[row][row];
        }
        return x;
    }

private:
    std::array<Vector, N> lower_{};
    Vector gradient_{};
};

/// Levenberg-Marquardt on Cauchy's loss, with derivatives by differences: for a few unknowns and a few
/// hundred residuals. `moved(model, step)` gives a nearby model, and `residual(model, i)` a Vec2d.
template <int N, class Model, class Moved, class Residual>
[[nodiscard]] Model minimize(Model model, int count, const Moved& moved, const Residual& residual,
                             double lossScale, int iterations) {
    constexpr double kDelta = 1e-7;
    const auto softened = [lossScale](Vec2d error) { return 1 + squaredNorm(error) / square(lossScale); };
    const auto costOf = [&](const Model& candidate) {
        double sum = 0;
        for (int i = 0; i < count; ++i) sum += std::log(softened(residual(candidate, i)));
        return sum;
    };
    double cost = costOf(model), damping = 1e-6;
    for (int iteration = 0; iteration < iterations; ++iteration) {
        std::array<Model, N> nearby;
        for (int k = 0; k < N; ++k) {
            std::array<double, N> step{};
            step[k] = kDelta;
            nearby[k] = moved(model, step);
        }
        NormalEquations<N> equations;
        for (int i = 0; i < count; ++i) {
            const Vec2d error = residual(model, i);
            std::array<double, N> dx, dy;
            for (int k = 0; k < N; ++k) {
                const Vec2d slope = (residual(nearby[k], i) - error) * (1 / kDelta);
                dx[k] = slope.x, dy[k] = slope.y;
            }
            equations.add(dx, error.x, 1 / softened(error));
            equations.add(dy, error.y, 1 / softened(error));
        }
        const double before = cost;
        for (int attempt = 0; attempt < 5 && cost == before; ++attempt) {
            const auto step = equations.step(damping);
            const Model candidate = step ? moved(model, *step) : model;
            const double candidateCost = costOf(candidate);
            damping *= candidateCost < cost ? 0.1 : 30;
            if (candidateCost < cost) model = candidate, cost = candidateCost;
        }
        if (before - cost < 1e-4 * before) break;
    }
    return model;
}

}  // namespace maquette::sfm
