#pragma once

#include "core/base/backend.h"
#include "core/base/finding.h"
#include "core/base/solver.h"
#include "core/geo/survey.h"

namespace maquette {

struct GeoResult {
    /// With a georeference it is in the `TangentFrame` at its origin; without one it is as it came.
    SparseModel model;
    std::optional<Georeference> georeference;
    std::vector<Warning> warnings;
    std::vector<Finding> findings;
};

/// Fits an upright model to its photos' GPS and then to its control points. Each fit is followed by bundle
/// adjustments that draw the model towards the measurements, which takes out the bend that a lens's
/// distortion leaves in a survey from the air; one that leaves the control points farther off is undone. A
/// step throws `bad_control` if the control points cannot place the model.
class GeoSolver final : public Solver {
public:
    GeoSolver(Backend& backend, SparseModel model, Survey survey, const GeoOptions& options,
              bool focalIsGiven = false);
    ~GeoSolver() override;

    [[nodiscard]] bool finished() const override;
    StepRecord step(Watch watch) override;
    [[nodiscard]] GeoResult takeResult();

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace maquette
