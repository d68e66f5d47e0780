#pragma once

#include "core/bundle/options.h"
#include "core/bundle/problem.h"

namespace maquette::test {

/// Solves the problem in place with Ceres, as far as it will go, and returns the cost. It shares no formula
/// with the product, and reads only the loss from the options. Every camera and point must be observed.
double adjustWithCeres(BundleProblem& problem, const BundleOptions& options);

}  // namespace maquette::test
