#pragma once

#include "core/base/depth_map.h"
#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/surface/options.h"

namespace maquette {

struct TileBox;
struct TileContour;
namespace surface {
struct Contour;
struct Testimony;
struct Volume;
}  // namespace surface

/// Turns an oriented cloud into a manifold mesh whose resolution follows the samples' footprints.
/// docs/methods.md describes the method.
class SurfaceSolver final : public Solver {
public:
    /// The cloud and the depth maps must outlive the solver. The maps, of which there may be none, tell free
    /// space from surface that was seen but is bare.
    SurfaceSolver(Backend& backend, const DeviceCloud& cloud, const std::vector<DepthView>& views,
                  const SurfaceOptions& options = {});
    /// For `SurfaceTiles`: the steps that each tile takes, and those that follow when they are joined.
    SurfaceSolver(Backend& backend, surface::Volume part, const TileBox& box,
                  const std::vector<DepthView>& views, const SurfaceOptions& options);
    SurfaceSolver(Backend& backend, surface::Contour joined, surface::Testimony testimony,
                  const SurfaceOptions& options);
    ~SurfaceSolver() override;

    /// The cell size and its bound are read by the first step, the others by the step that needs them.
    [[nodiscard]] SurfaceOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    /// Throws the Error `no_surface` if the samples form none.
    StepRecord step(Watch watch) override;
    /// Requires `finished()`.
    [[nodiscard]] DeviceMesh takeMesh() { return std::move(mesh_); }
    [[nodiscard]] TileContour takeTile();

private:
    enum class Phase { Sort, Allocate, Solve, Contour, Weigh, Trim, Fair, Done };
    struct Work;

    StepRecord sort();
    StepRecord allocate();
    StepRecord solve(Watch watch);
    StepRecord contour();
    StepRecord weigh(Watch watch);
    StepRecord trim(Watch watch);
    StepRecord fair(Watch watch);

    Backend& backend_;
    const DeviceCloud* cloud_ = nullptr;
    Buffer<DepthView> views_;
    SurfaceOptions options_;
    Phase phase_ = Phase::Sort;
    std::unique_ptr<Work> work_;
    DeviceMesh mesh_;
};

}  // namespace maquette
