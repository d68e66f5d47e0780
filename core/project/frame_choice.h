#pragma once

#include <vector>

#include "core/base/image.h"

namespace maquette {

/// Picks the frames of a video that serve a reconstruction: one for each stretch of the camera's motion,
/// however long that took, and the sharpest near the middle of the stretch.
class FrameChooser {
public:
    /// Raise it when it would choose or save other frames: saved ones are then not taken for its own.
    static constexpr int kVersion = 2;
    /// Of the frames that `add` takes.
    static constexpr int kLongSide = 640;
    static constexpr int kMostFrames = 300;

    void add(const Image<std::uint8_t>& frame);
    [[nodiscard]] int frameCount() const { return int(frames_.size()); }
    /// Frame numbers, ascending.
    [[nodiscard]] std::vector<int> choose() const;

private:
    struct Frame {
        double travel = 0;  ///< How far the picture has moved since the start, in long sides.
        double sharpness = 0;
    };
    std::vector<Frame> frames_;
    /// Motion is measured from this earlier frame, so that a trembling hand adds up to nothing.
    Image<std::uint8_t> reference_;
    double referenceTravel_ = 0;
};

}  // namespace maquette
