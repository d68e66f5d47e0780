#pragma once

#include <functional>

#include "core/base/backend.h"
#include "core/base/finding.h"
#include "core/base/solver.h"
#include "core/sfm/sfm.h"

// Cameras that the user supplies, held against the photos' matches. Their lenses always stay as they are.
namespace maquette {

/// If the poses contradict the matches, and fit them once they are read in another program's convention,
/// turns them into ours and returns a warning that names it.
[[nodiscard]] std::optional<Warning> turnBackConvention(SparseModel& cameras, const SfmInput& input);

struct KnownPoses {
    SparseModel model;                ///< With tie points from the matches.
    std::optional<Warning> adjusted;  ///< Without it, every pose is as it was given.
    std::optional<Finding> finding;   ///< None without matches.
    bool contradicted = false;        ///< The poses are of no use; the finding says why.
};

/// Triangulates the matches. Poses that miss them by more than their noise are adjusted first, within the
/// frame and scale that they give. `drive` runs a solver to its end.
[[nodiscard]] KnownPoses fitKnownPoses(
    Backend& backend, const SparseModel& cameras, const SfmInput& input,
    const std::function<void(Solver&)>& drive = [](Solver& solver) { solver.runToEnd(); });

}  // namespace maquette
