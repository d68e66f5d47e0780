#pragma once

#include "core/base/geometry.h"
#include "core/tracking/frame.h"
#include "core/tracking/volume_kernels.h"

namespace maquette::tracking {

/// The fused model. Its memory follows the surface that was seen, whatever the number of frames.
class Volume {
public:
    Volume(Backend& backend, const Pinhole& camera, float voxelSizeM);

    /// A block that no frame has touched since before `oldestEpoch` starts afresh.
    void fuse(const Frame& frame, const Rigid3f& worldFromCamera, int epoch = 0, int oldestEpoch = 0);
    void clear();

    /// The model's depths as the camera sees them, wherever `guesses` has a depth within a few voxels of
    /// them.
    [[nodiscard]] Buffer<float> render(const Rigid3f& worldFromCamera, Span<const float> guesses);
    /// The surface that at least `minSightings` frames measured, thinned to about `maxPoints` unless that is
    /// 0.
    [[nodiscard]] DeviceCloud cloud(int minSightings = 1, int maxPoints = 0);
    [[nodiscard]] int blockCount() const { return blockCount_; }

private:
    [[nodiscard]] Field field() { return {{slots_}, voxels_, voxelSizeM_}; }
    void reserveSlots(std::size_t blocks);
    void reserveVoxels(std::size_t blocks);

    Backend& backend_;
    Pinhole camera_;
    float voxelSizeM_;
    int stride_;  ///< One pixel in this many each way looks for blocks.
    Buffer<Slot> slots_;
    Buffer<Voxel> voxels_;
    Buffer<BlockEntry> touched_;
    Buffer<BlockCounts> counts_;
    int blockCount_ = 0, pass_ = 0;
};

}  // namespace maquette::tracking
