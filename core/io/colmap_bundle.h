#pragma once

#include "core/bundle/problem.h"
#include "core/io/colmap.h"

namespace maquette {

/// Frees those of the `wanted` numbers that each camera's model has.
[[nodiscard]] BundleProblem bundleProblemOf(const ColmapModel& model, LensFreedom wanted);

/// Takes the lenses, poses and points of a problem that was made from `model`, and renews the points' errors.
void takeSolution(const BundleProblem& problem, ColmapModel& model);

}  // namespace maquette
