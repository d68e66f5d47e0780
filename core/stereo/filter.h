#pragma once

#include "core/base/solver.h"
#include "core/stereo/options.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/stereo_photo.h"
#include "core/stereo/view_plan.h"

namespace maquette {

/// In one step, keeps of a map what was measured and what the overlapping maps confirm, without speckles.
class DepthFilter final : public Solver {
public:
    /// `overlaps` follow `plan.overlaps`. The plan must outlive the solver. Without the photo, no sky is
    /// found.
    DepthFilter(Backend& backend, const ViewPlan& plan, std::shared_ptr<const StereoMap> map,
                std::vector<std::shared_ptr<const StereoMap>> overlaps, const DepthOptions& options,
                std::shared_ptr<const StereoPhoto> photo = {});

    bool finished() const override { return finished_; }
    StepRecord step(Watch watch) override;

    DepthOptions& options() { return options_; }
    /// Requires `finished()`.
    [[nodiscard]] StereoMap takeResult() { return std::move(result_); }

private:
    void keepConfirmed();
    void dropSpeckles();
    void describe(StepRecord& record, Watch watch) const;

    Backend& backend_;
    const ViewPlan& plan_;
    std::shared_ptr<const StereoMap> map_;
    std::vector<std::shared_ptr<const StereoMap>> overlaps_;
    std::shared_ptr<const StereoPhoto> photo_;
    DepthOptions options_;
    StereoMap result_;
    bool finished_ = false;
};

/// A filtered map as docs/snapshots.md lays it out.
[[nodiscard]] std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const StereoMap& map);

/// The number of pixels that have a depth.
[[nodiscard]] int countDepths(Backend& backend, const DepthMap& map);

}  // namespace maquette
