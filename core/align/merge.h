#pragma once

#include <functional>

#include "core/align/align.h"

namespace maquette {

struct MergeOptions {
    int maxPoints = 40'000'000;
    bool flipNormals = false;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting("cloud.max_points", maxPoints, 1000, 500'000'000,
                           "Scans with more than their share of this many points are thinned evenly."),
            flagSetting("cloud.flip_normals", flipNormals,
                        "Turns the surface inside out, if the wrong side was chosen."),
        };
    }
};

/// Puts the points of all placed scans into one oriented cloud in the world, a scan at each step.
class MergeSolver final : public Solver {
public:
    struct Input {
        align::ScanPoints points;
        std::shared_ptr<const DeviceCloud> sample;  ///< From `AlignSolver::sampleOf`.
    };
    MergeSolver(Backend& backend, const Alignment& alignment, std::function<Input(int)> load,
                const MergeOptions& options = {});

    [[nodiscard]] bool finished() const override { return parts_.size() == placed_.size(); }
    StepRecord step(Watch watch) override;
    /// The scans so far.
    [[nodiscard]] DeviceCloud cloud() const;

private:
    Backend& backend_;
    Alignment alignment_;
    std::function<Input(int)> load_;
    MergeOptions options_;
    std::vector<int> placed_;
    std::vector<DeviceCloud> parts_;
};

}  // namespace maquette
