#pragma once

#include "core/base/backend.h"
#include "core/base/solver.h"
#include "core/sfm/adjuster_options.h"
#include "core/sfm/registration.h"
#include "core/sfm/triangulation.h"

namespace maquette::sfm {

/// Places new photos among cameras that are solved already. Those cameras, their lenses and the points that
/// no new photo sees keep every bit. A step places a batch of photos, or adjusts them.
class Extension {
public:
    /// `held` has an entry for each of the input's photos. Both must outlive the extension.
    Extension(Backend& backend, const SfmInput& input, const SparseModel& held);

    [[nodiscard]] bool finished() const { return next_ == nullptr; }
    StepRecord step(const SfmOptions& options, const AdjusterOptions& adjuster, Watch watch);
    /// Requires `finished()`. It has no audit, and no other parts.
    [[nodiscard]] SfmResult takeResult() { return std::move(result_); }

private:
    const char* start();
    const char* grow();
    const char* tighten();
    const char* finish();

    void shareLenses();
    void setTravel();
    void adjust(const std::vector<int>& moving, double costTolerance);
    [[nodiscard]] PointLimits limits(double maxSigmas = PointLimits().maxSigmas) const;

    Backend& backend_;
    const SfmInput& input_;
    const SparseModel& held_;
    SfmOptions options_;
    AdjusterOptions adjuster_;
    const char* (Extension::*next_)() = &Extension::start;

    Scene scene_;
    Registrar registrar_;
    std::vector<int> joined_;  ///< In this step.
    std::vector<int> added_;   ///< In all steps.
    std::size_t addedAtLastAdjustment_ = 0;
    int tightenCount_ = 0;
    SfmResult result_;
};

}  // namespace maquette::sfm
