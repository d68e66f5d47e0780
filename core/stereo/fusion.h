#pragma once

#include <functional>

#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/view_plan.h"

namespace maquette {

/// A photo's filtered depth map, and the undistorted photo at the same size.
struct FusionInput {
    std::shared_ptr<const StereoMap> map;
    std::shared_ptr<const DeviceImage<Rgba8>> colors;
};

/// Merges depth maps into one cloud, a photo at each step. It holds only that photo and its overlaps.
class FusionSolver final : public Solver {
public:
    FusionSolver(Backend& backend, std::vector<ViewPlan> plans,
                 std::function<FusionInput(int photo)> inputOf);

    bool finished() const override { return parts_.size() == photos_.size(); }
    StepRecord step(Watch watch) override;

    /// The points of the photos that are done.
    [[nodiscard]] DeviceCloud cloud() const;

private:
    [[nodiscard]] DeviceCloud fuse(int photo) const;

    Backend& backend_;
    std::vector<ViewPlan> plans_;
    std::function<FusionInput(int)> inputOf_;
    std::vector<int> photos_;
    std::vector<DeviceCloud> parts_;
    std::size_t pointCount_ = 0;
};

}  // namespace maquette
