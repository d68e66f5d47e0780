#pragma once

#include <vector>

#include "core/base/setting.h"

namespace maquette {

/// The arithmetic of the derivatives and of the elimination of the points. The unknowns, the residuals and
/// the cost are doubles either way, so both head for the same optimum.
enum class Precision { F32, F64 };

enum class LossKind { Squared, Huber, Cauchy };

/// How the cameras' system is solved once the points are eliminated.
enum class ReducedSolver { Automatic, Direct, Iterative };

struct BundleOptions {
    // Read at every step.
    int maxIterations = 100;
    /// Stops once a step lowers the cost by less than this share of it.
    double costTolerance = 1e-6;
    LossKind loss = LossKind::Squared;
    double lossScalePx = 1;  ///< The error at which a robust loss departs from the square.

    // Read once, at the start.
    Precision precision = Precision::F64;
    ReducedSolver solver = ReducedSolver::Automatic;
    double initialDamping = 1e-4;  ///< As a share of the normal matrix's diagonal.
    /// Leaves out the observations whose point starts behind the camera.
    bool dropBehind = false;

    [[nodiscard]] std::vector<Setting> settings();
};

}  // namespace maquette
