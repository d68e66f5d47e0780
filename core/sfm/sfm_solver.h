#pragma once

#include <memory>

#include "core/base/backend.h"
#include "core/base/solver.h"
#include "core/sfm/adjuster_options.h"
#include "core/sfm/sfm.h"

namespace maquette {

/// Incremental structure from motion; see docs/methods.md. A step places a batch of photos, or is
/// one iteration of a bundle adjustment. It throws the Error `no_baseline` or `no_overlap` if no two photos
/// can be placed.
class SfmSolver final : public Solver {
public:
    SfmSolver(Backend& backend, SfmInput input, const SfmOptions& options = {});
    /// Without a copy of the input, which must stay as it is until the solver has finished.
    SfmSolver(Backend& backend, std::shared_ptr<const SfmInput> input, const SfmOptions& options);
    ~SfmSolver() override;

    [[nodiscard]] bool finished() const override;
    StepRecord step(Watch watch) override;

    /// Read again at each step.
    [[nodiscard]] SfmOptions& options();
    [[nodiscard]] AdjusterOptions& adjusterOptions();
    /// Requires `finished()`.
    [[nodiscard]] SfmResult takeResult();

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace maquette
