#pragma once

#include "core/base/solver.h"
#include "core/tracking/volume.h"

namespace maquette::tracking {

struct PosedFrame {
    int frame = 0;
    Rigid3f worldFromCamera;
};

/// Fuses frames whose poses are final, one in each step.
class FrameFusion final : public Solver {
public:
    FrameFusion(Backend& backend, const Sensor& sensor, float voxelSizeM, std::vector<PosedFrame> frames,
                FrameSource source);

    [[nodiscard]] bool finished() const override { return fused_ == frames_.size(); }
    /// Throws `unreadable` if the frame can no longer be read.
    StepRecord step(Watch watch) override;
    /// Without what only a frame or two of many measured.
    [[nodiscard]] DeviceCloud cloud();

private:
    Backend& backend_;
    Sensor sensor_;
    std::vector<PosedFrame> frames_;
    FrameSource source_;
    Volume volume_;
    std::size_t fused_ = 0;
};

}  // namespace maquette::tracking
