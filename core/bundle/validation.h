#pragma once

#include "core/bundle/problem.h"

// All of these throw the Error `bad_problem`.
namespace maquette::bundle {

/// Checks everything but the observations and what they refer to, which the device does.
void validateAllButObservations(const BundleProblem& problem);

/// Names what is wrong with an observation that the device refused.
[[noreturn]] void rejectObservation(const BundleProblem& problem, int index);

}  // namespace maquette::bundle
