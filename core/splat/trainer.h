#pragma once

#include "core/base/solver.h"
#include "core/splat/exposure.h"
#include "core/splat/loss.h"
#include "core/splat/options.h"
#include "core/splat/seeds.h"

namespace maquette {

/// All that training has learnt. From a copy it goes on to the same bytes.
struct SplatCheckpoint {
    int iteration = 0;
    splat::Population population;
    SplatSky shell;
    // For each view:
    Buffer<SplatExposure> exposures;
    Buffer<splat::ExposureMoments> exposureMoments;
    std::vector<float> emptyDepths;

    [[nodiscard]] SplatCheckpoint clone() const;
};

/// Fits splats to photos; docs/methods.md describes how. Its phases are `seed`, `survey` and
/// `train`.
class SplatTrainer final : public Solver {
public:
    /// A view's photo, as its pinhole sees it. Masked pixels have an alpha of 0.
    using Photos = std::function<std::shared_ptr<const DeviceImage<Rgba8>>(int view)>;

    /// The cloud must have points and outlive the trainer, and some view must not be held out.
    SplatTrainer(const DeviceCloud& cloud, std::vector<SplatView> views, Photos photos,
                 const SplatOptions& options);

    [[nodiscard]] bool finished() const override { return isTraining() && state_.iteration >= iterations(); }
    StepRecord step(Watch watch) override;
    [[nodiscard]] SplatOptions& options() { return options_; }

    /// Whether the seeding is over, so that there is a checkpoint to take.
    [[nodiscard]] bool isTraining() const { return state_.population.splats.backend() != nullptr; }
    [[nodiscard]] SplatCheckpoint checkpoint() const { return state_.clone(); }
    /// Call it before the first step.
    void resume(const SplatCheckpoint& checkpoint) { state_ = checkpoint.clone(); }

    /// Requires `finished()`.
    [[nodiscard]] SplatScene takeScene();

private:
    [[nodiscard]] int iterations() const { return options_.iterationsFor(int(trained_.size())); }
    [[nodiscard]] float share() const { return float(state_.iteration) / float(iterations()); }
    [[nodiscard]] int roundLength() const;
    StepRecord seed();
    StepRecord survey();
    StepRecord train();
    [[nodiscard]] int viewAt(int iteration);
    void learnFrom(int view);
    void regrow();
    [[nodiscard]] std::vector<SplatExposure> exposures() const;
    [[nodiscard]] std::optional<double> heldOutScore();

    Backend& backend_;
    const DeviceCloud& cloud_;
    std::vector<SplatView> views_;
    Photos photos_;
    SplatOptions options_;
    std::vector<int> trained_, heldOut_;
    std::optional<splat::Seeding> seeding_;
    int surveyed_ = 0;
    SplatCheckpoint state_;

    std::vector<int> order_;  ///< Of the views in one pass.
    int orderedPass_ = -1;
    SplatPainter painter_;
    splat::PhotoLoss loss_;
    Buffer<splat::SpriteSums> sums_;
    Buffer<splat::ColorPull> pulls_;
    Buffer<float> lossSum_;
};

/// The splats in a snapshot of the trainer's.
[[nodiscard]] SplatSpans splatsIn(const Snapshot& snapshot);

}  // namespace maquette
