#pragma once

#include "core/sfm/sfm_solver.h"

namespace maquette {

/// Solves the cameras and audits them. Where the audit fails it solves again under other assumptions, with
/// the steps of `SfmSolver`, and keeps the solution that the evidence favours.
class CameraSolver final : public Solver {
public:
    struct Options : SfmOptions {
        AdjusterOptions adjuster;
        [[nodiscard]] std::vector<Setting> settings();
    };

    CameraSolver(Backend& backend, SfmInput input, const SfmOptions& options = {},
                 const AdjusterOptions& adjuster = {});
    ~CameraSolver() override;

    [[nodiscard]] bool finished() const override;
    StepRecord step(Watch watch) override;

    /// Read again at each step.
    [[nodiscard]] Options& options();
    /// Requires `finished()`.
    [[nodiscard]] SfmResult takeResult();

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace maquette
