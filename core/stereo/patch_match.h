#pragma once

#include "core/base/solver.h"
#include "core/stereo/options.h"
#include "core/stereo/plane.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/stereo_photo.h"
#include "core/stereo/view_plan.h"

namespace maquette {

namespace stereo {
struct Sweep;
}

/// Pass 0 ends at a quarter of the full size, pass 1 at half and pass 2 at full size.
inline constexpr int kMatchingPasses = 3;

/// A photo, with its result from the pass before; that is null in pass 0.
struct MatchingInput {
    std::shared_ptr<const StereoPhoto> photo;
    std::shared_ptr<const StereoMap> earlier;
};

/// What a pass gives.
struct MatchedMaps : StereoMap {
    StereoMap rough;  ///< If pass 0 ends too fine for foliage, its map at the scale of crowns; else empty.
};

/// One pass of PatchMatch for one photo. A step is a sweep over all pixels.
class PatchMatchSolver final : public Solver {
public:
    /// `sources` follow `plan.sources`. The plan must outlive the solver.
    PatchMatchSolver(Backend& backend, const ViewPlan& plan, MatchingInput reference,
                     std::vector<MatchingInput> sources, int pass, const DepthOptions& options);

    bool finished() const override { return level_ < lastLevel_; }
    StepRecord step(Watch watch) override;

    /// The weights are read again at each step.
    DepthOptions& options() { return options_; }
    /// Requires `finished()`.
    [[nodiscard]] MatchedMaps takeResult() { return {std::move(result_), std::move(roughResult_)}; }

private:
    [[nodiscard]] const StereoPhoto::Level& level() const { return reference_.photo->levels[level_]; }
    [[nodiscard]] int sweepsAt(int level) const;
    [[nodiscard]] stereo::Sweep makeSweep();
    void startLevel();
    void finishLevel();
    void describe(StepRecord& record, Watch watch) const;

    Backend& backend_;
    const ViewPlan& plan_;
    MatchingInput reference_;
    std::vector<MatchingInput> sources_;
    DepthOptions options_;
    int topLevel_, lastLevel_, level_;
    int iteration_ = 0;
    int sweepsDone_ = 0, sweepCount_ = 0;
    DeviceImage<stereo::Estimate> estimates_;
    StereoMap result_, roughResult_;
};

}  // namespace maquette
