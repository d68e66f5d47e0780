#pragma once

#include "core/base/sparse_model.h"
#include "core/bundle/problem.h"

// A rolling shutter on a moving camera stretches each photo along the flight. The photos may agree on that
// stretch with each other, and then it is the survey that shows it.
namespace maquette::geo {

/// What an adjustment has left over, in units of the deviations that it assumed.
struct SurveyMisfit {
    struct Part {
        double squares = 0, freedoms = 0;
    };
    Part ties, gps, control;
};
[[nodiscard]] SurveyMisfit misfitOf(const BundleProblem& solved);

/// Whether travel explains so much more than chance would, and by a skew that a shutter can have.
[[nodiscard]] bool isTravelShown(const SurveyMisfit& atRest, const SurveyMisfit& moving,
                                 const SparseModel& model);

}  // namespace maquette::geo
